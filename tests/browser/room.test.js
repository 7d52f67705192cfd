// One microphone, beside a phone on speaker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fromSpeakerphone, silence, spoken } from "./speech.js";
import { eventually, Gateway, person, photograph } from "./support.js";

/** A line counts as heard if a turn has the word in capitals. */
const FAR_LINES = [
  "Good MORNING, how can I help?",
  "Let me look at the CALENDAR.",
  "I am sorry, we only have THURSDAY.",
  "The DOCTOR is away next week.",
  "Do you have any INSURANCE?",
  "What is your telephone NUMBER?",
  "Please come ten MINUTES early.",
  "We will send you a MESSAGE.",
  "Is there ANYTHING else today?",
  "Thank you, have a nice WEEKEND.",
];
const NEAR_LINES = { 0: "I would like to move my appointment.", 3: "Can you try another day?", 6: "Yes, I will do that." };

test("in a room, nine of ten quiet and thin lines are heard", async (t) => {
  const near = spoken(NEAR_LINES[0], "slt");
  const says = FAR_LINES.flatMap((line, i) => [
    silence(1.2),
    fromSpeakerphone(spoken(line.toLowerCase()), near),
    ...(NEAR_LINES[i] ? [silence(1.2), spoken(NEAR_LINES[i], "slt")] : []),
  ]);
  says.push(silence(1.2), spoken("That is all, goodbye.", "slt"));
  const [gateway, you] = await Promise.all([Gateway.start(t), person(t, { says: says.flat() })]);
  const { links } = await gateway.run("start", "room", "move my appointment to Tuesday", "--detach");
  await you.page.goto(links.you);
  await you.button("Join").click();

  await you.sees("Live");
  await you.button("Hint").click();
  await you.page.locator("#hint strong").waitFor();
  await you.button("Speak").click();
  await you.sees("they would hear a whisper");
  assert.equal(await you.page.getByText("Let Ghost intervene").isVisible(), false);
  await you.sees(/good.?bye/i);
  await photograph(you.page, "room");
  assert.equal(await you.loudest(), 0);

  const { turns } = await gateway.run("transcript");
  const found = FAR_LINES.map((line) => turns.find(({ text }) => text.toUpperCase().includes(line.match(/[A-Z]{2,}/)[0])));
  const [heard, theirs] = [found.filter(Boolean).length, found.filter((turn) => turn?.speaker === "them").length];
  t.diagnostic(`${heard} of ${FAR_LINES.length} far lines heard, ${theirs} labelled as theirs`);
  assert.ok(heard >= 9 && theirs >= 7, JSON.stringify(turns));

  await you.page.getByRole("switch", { name: "earpiece" }).check();
  await you.sees("Whispers are allowed.");
  await you.button("Speak").click();
  await eventually("the whisper", async () => (await you.loudest()) > 0.02);
  assert.deepEqual(you.seen.errors, []);
});
