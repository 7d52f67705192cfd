// One microphone, beside a phone on speaker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fromSpeakerphone, silence, spoken } from "./speech.js";
import { eventually, Gateway, person, photograph } from "./support.js";

const FAR_LINES = [
  "Good morning, how can I help?",
  "Let me look at the calendar.",
  "I am sorry, we only have Thursday.",
  "The doctor is away next week.",
  "Do you have any insurance?",
  "What is your telephone number?",
  "Please come ten minutes early.",
  "We will send you a message.",
  "Is there anything else today?",
  "Thank you, have a nice weekend.",
];
const NEAR_LINES = { 0: "I would like to move my appointment.", 3: "Can you try another day?", 6: "Yes, I will do that." };

const words = (text) => text.toLowerCase().match(/[a-z]+/g) ?? [];
const wordsHeard = (line, turn) => words(line).filter((word) => words(turn?.text ?? "").includes(word)).length;
/** A line counts as heard if one turn has more than half of its words. */
const turnFor = (line, turns) => turns.find((turn) => 2 * wordsHeard(line, turn) > words(line).length);

test("in a room, nine of ten quiet and thin lines are heard", async (t) => {
  const near = spoken(NEAR_LINES[0], "slt");
  const says = FAR_LINES.flatMap((line, i) => [
    silence(1.2),
    fromSpeakerphone(spoken(line), near),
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
  assert.equal(await you.page.getByRole("switch", { name: "speak to them", includeHidden: true }).isVisible(), false);
  await you.sees(/good.?bye/i);
  await photograph(you.page, "room");
  assert.equal(await you.loudest(), 0);

  const { turns } = await gateway.run("transcript");
  const found = FAR_LINES.map((line) => turnFor(line, turns));
  const right = FAR_LINES.reduce((sum, line, i) => sum + wordsHeard(line, found[i]), 0);
  const [heard, theirs] = [found.filter(Boolean).length, found.filter((turn) => turn?.speaker === "them").length];
  t.diagnostic(`${heard} of ${FAR_LINES.length} far lines heard, ${theirs} labelled as theirs, ${right} of ${words(FAR_LINES.join()).length} words right`);
  assert.ok(heard >= 9 && theirs >= 7, JSON.stringify(turns));

  await you.page.getByRole("switch", { name: "earpiece" }).check();
  await you.sees("Whispers are allowed.");
  await you.button("Speak").click();
  await eventually("the whisper", async () => (await you.loudest()) > 0.02);
  assert.deepEqual(you.seen.errors, []);
});
