// A web call between two browsers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { dialogue, silence, spoken } from "./speech.js";
import { eventually, Gateway, person, photograph } from "./support.js";

const GOAL = "book a table Friday 8pm for 4, budget $80";
const MARKUP = '<img src="x" id="injected"><b>bold</b>';
const PHONE_WITH_BARS = { width: 360, height: 664 };
const AUDIBLE = 0.02;

async function connect(gateway, goal, you, them) {
  const { links } = await gateway.run("start", goal, "--detach");
  await Promise.all([you.page.goto(links.you), them.page.goto(links.them)]);
  await Promise.all([you, them].map((it) => it.button("Join").waitFor()));
  await photograph(you.page, "door");
  assert.equal(await you.page.evaluate("microphoneRequests"), 0);
  await Promise.all([you, them].map((it) => it.button("Join").click()));
  await Promise.all([you.sees("Live"), them.sees("Connected")]);
  return links;
}

/** On a busy machine their words can come too late to earn a hint, and then one is asked for. */
async function hintAbout(you, words) {
  await you.page.locator("#captions [data-speaker=them]", { hasText: words }).waitFor();
  const hint = you.page.locator("#hint", { hasText: words });
  await hint.waitFor({ timeout: 5000 }).catch(() => you.button("Hint").click());
  await hint.waitFor();
}

test("a web call", async (t) => {
  const gateway = await Gateway.start(t);

  await t.test("goes from both voices to a hint, and ends on its summary", async (t) => {
    const tracks = dialogue([
      ["you", "I would like a table for four people on Friday."],
      ["them", "Yes, we have a table for four people on Friday at 8 PM."],
      ["you", "How much would the dinner be?"],
      ["them", "The price is ninety five dollars."],
    ]);
    const [you, them] = await Promise.all([person(t, { says: tracks.you }), person(t, { says: tracks.them })]);
    const links = await connect(gateway, GOAL, you, them);

    await hintAbout(you, "$95");
    await you.page.locator("#captions [data-speaker=you]", { hasText: /how much/i }).waitFor();
    await you.page.locator("#checklist li.met").first().waitFor();
    assert.ok((await you.loudest()) > AUDIBLE && (await them.loudest()) > AUDIBLE);
    await photograph(you.page, "live");
    await you.page.setViewportSize(PHONE_WITH_BARS);
    const [captions, footer] = await Promise.all(["#captions", "footer"].map((it) => you.page.locator(it).boundingBox()));
    assert.ok(captions.y + captions.height <= footer.y, "the newest caption is behind the buttons");
    await photograph(them.page, "them");

    const stranger = await them.page.context().newPage();
    await stranger.goto(links.you);
    await stranger.getByText("This link no longer works").waitFor();
    await stranger.close();

    await them.button("Hang up").click();
    await you.page.locator("#hint").waitFor({ state: "hidden" });
    await you.page.locator(".receipts summary", { hasText: "$95" }).first().click();
    await you.page.locator("blockquote", { hasText: /price is/i }).filter({ visible: true }).first().waitFor();
    await photograph(you.page, "summary");
    await you.page.reload();
    await you.sees("They hung up.");
    assert.equal(await you.page.evaluate("microphoneRequests"), 0);

    assert.deepEqual([...new Set(them.seen.texts.flatMap(Object.keys))], ["type", "state"]);
    assert.doesNotMatch(await them.page.content(), /Friday|\$95|hint/i);
    const traces = [gateway.log, you.page.url(), ...you.seen.requests, ...them.seen.requests].join();
    for (const link of Object.values(links)) assert.ok(!traces.includes(link.split(".").at(-1)));
    assert.deepEqual([...you.seen.errors, ...them.seen.errors], []);
  });

  await t.test("keeps whispers private, and survives reloads and a crash", async (t) => {
    // The user never stops talking, so any sound that could leak during a whisper would show.
    const chatter = spoken("one more moment while I am looking around in all of my many rooms");
    const refusal = [...silence(3), ...spoken("I am sorry, we only have Saturday.")];
    const [you, them] = await Promise.all([person(t, { says: chatter, loops: true }), person(t, { says: refusal })]);
    await connect(gateway, `${GOAL} ${MARKUP}`, you, them);
    await hintAbout(you, "Saturday");
    const announced = () => you.page.locator("#announcer").textContent();
    assert.match(await announced(), /Saturday/);
    await you.button("Pause listening").click();
    await you.sees("They still hear you");

    await you.button("Speak").click();
    const whisper = await eventually("the whisper", () => you.page.evaluate("clips[0]"));
    assert.ok((await you.loudest(whisper.from, whisper.to)) > AUDIBLE);
    await eventually("the user to be heard again", async () => (await them.loudest(whisper.to + 400)) > AUDIBLE);
    // What the user said just before is still on its way for a moment.
    assert.ok((await them.loudest((whisper.from + whisper.to) / 2, whisper.to)) < AUDIBLE / 10);
    assert.ok(them.seen.texts.every(({ type }) => type === "state"));

    await you.page.getByText("More", { exact: true }).click();
    await you.page.getByRole("switch", { name: "Let Ghost speak to them" }).check();
    await you.page.getByLabel("What Ghost should say").fill("<i>Hi</i>");
    await you.button("Say it").click();
    await you.sees(/Said to both: “This is an AI assistant .*<i>Hi<\/i>”/);
    await eventually("both to hear it", async () => (await them.page.evaluate("clips[0]")) && you.page.evaluate("clips[1]"));
    await photograph(you.page, "more");

    // No recogniser writes markup on demand.
    await you.receives({ type: "turn", index: 999, speaker: "them", text: MARKUP, t: 1 });
    assert.equal(await you.page.getByText(MARKUP).count(), 2);
    assert.equal(await you.page.locator("#injected").count(), 0);

    const captions = () => you.page.locator("#captions li:is([data-speaker=you], [data-speaker=them])", { hasNotText: MARKUP }).allTextContents();
    const before = await captions();
    const hearsYou = async (since = Date.now()) => {
      await eventually("the user's voice", async () => (await them.loudest(since + 1000)) > AUDIBLE);
    };
    await you.page.reload();
    await you.sees(/Said to both/);
    await hearsYou();
    assert.equal(await announced(), "");
    assert.equal(await you.page.locator("#notice").textContent(), "");
    assert.equal(await you.button("Pause listening").getAttribute("aria-pressed"), "true");

    await gateway.crash();
    await you.sees("Reconnecting");
    await gateway.serve();
    await hearsYou();
    assert.deepEqual((await captions()).slice(0, before.length), before);
    assert.equal((await captions()).length, (await gateway.run("transcript")).turns.length);

    // This whisper would go on for ever if Hush did not stop it.
    await you.page.evaluate(() => {
      const { start } = AudioBufferSourceNode.prototype;
      AudioBufferSourceNode.prototype.start = function () {
        window.isWhispering = this.loop = true;
        start.call(this);
      };
    });
    await you.button("Speak").click();
    await eventually("the whisper", () => you.page.evaluate("window.isWhispering"));
    await you.page.keyboard.press("m");
    await eventually("the whisper to stop", () => you.page.evaluate("clips[0]"));
    await you.page.getByRole("button", { name: "Hush", pressed: true }).waitFor();
    const { hint_count } = await gateway.run("status");
    await you.button("Hint").click();
    await eventually("another hint", async () => (await gateway.run("status")).hint_count > hint_count);
    // Hanging up holds even when the gateway does not hear of it at once.
    await you.page.route("**/call/act", (route) => route.abort(), { times: 1 });
    await you.button("Hang up").click();
    await Promise.all([them.sees("The call has ended"), you.sees("You ended the call.")]);
    assert.deepEqual([...you.seen.errors, ...them.seen.errors], []);
  });

  await t.test("passes on their link, and outlasts a closed tab, a lost network and interrupted sound", async (t) => {
    const { links } = await gateway.run("start", GOAL, "--detach");
    const [you, them] = await Promise.all([person(t), person(t)]);
    await you.page.goto(links.you);
    await you.button("Join").click();
    await you.page.context().grantPermissions(["clipboard-read", "clipboard-write", "microphone"]);
    await you.button("Copy link").click();
    await you.sees("Copied.");
    await photograph(you.page, "invite");
    assert.equal(await you.page.evaluate("navigator.clipboard.readText()"), links.them);
    await them.page.goto(links.them);
    await them.button("Join").click();
    await you.sees("Live · Ghost is listening");

    await you.page.context().setOffline(true);
    await Promise.all([you.sees("Offline · Ghost cannot hear you"), you.sees("they cannot hear you")]);
    await you.page.waitForTimeout(2000);
    await you.page.context().setOffline(false);
    await you.sees(/Ghost did not hear you from/);

    await you.page.evaluate(() => {
      const [track] = window.microphone.getTracks();
      Object.defineProperty(track, "muted", { value: true }).dispatchEvent(new Event("mute"));
    });
    await you.sees("Something else has taken the microphone.");
    const reopened = (times) => eventually("the sound", () => you.page.evaluate(`microphoneRequests > ${times} && sound.state === "running"`));
    await reopened(1);
    await you.page.evaluate(() => void Object.defineProperty(window.sound, "currentTime", { value: 1 }));
    await reopened(2);
    await you.page.locator("#trouble").waitFor({ state: "hidden" });
    assert.deepEqual(await you.page.evaluate("wakeLocks"), [{ inTap: true }]);

    const tab = await you.page.context().newPage();
    await you.page.close();
    await tab.goto(links.you);
    await tab.getByRole("button", { name: "Return" }).click();
    await tab.getByText("Live · Ghost is listening").waitFor();
    await tab.getByRole("button", { name: "Hang up" }).click();
    await tab.getByRole("heading", { name: "Not heard" }).waitFor();

    await them.page.goto((await gateway.run("link")).links.you);
    await them.sees("You ended the call.");
  });

  await t.test("explains a missing microphone, and keeps the link", async (t) => {
    const { links } = await gateway.run("start", GOAL, "--detach");
    const flags = ["--use-fake-ui-for-media-stream=deny", "--host-resolver-rules=MAP ghost.test 127.0.0.1"];
    const you = await person(t, { flags });
    await you.page.goto(links.you);
    await you.button("Join").click();
    await you.sees("The microphone is blocked");
    await you.page.goto(links.you.replace("127.0.0.1", "ghost.test"));
    await you.button("Join").click();
    await you.sees("only over HTTPS");
  });
});
