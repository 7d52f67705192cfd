// The page beside a phone call. The phone here only ever rings, so later events are handed to the
// page; tests/e2e/web has a whole call, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { person, photograph } from "./support.js";
import { CALLEE, phoneGateway } from "./twilio.js";

const SUMMARY = {
  outcome: "unclear",
  agreed: "It is not clear whether they cancelled.",
  terms: { amount: null, date: "2031-01-31" },
  evidence: {
    they_said: { quote: "Someone will look into it.", speaker: "them", t: 80 },
    you_said: { quote: "Okay, I see.", speaker: "you", t: 84 },
  },
  agenda: [
    { kind: "get", text: "cancel my membership", status: "open", quote: null },
    { kind: "ask", text: "when it ends", status: "met", quote: "It runs to January 31st." },
  ],
  figures: [{ label: "retention offer", amount: 29, currency: "USD", per: "month", status: "declined", quote: "I can do $29." }],
  commitments: [{ who: "them", text: "email a confirmation", due: "2031-01-03", quote: "You'll have an email by Friday." }],
  cautions: ["This looked like a scam."],
  open_questions: [],
  action_items: [],
  gaps: [],
  follow_up_sms: null,
  duration_s: 90,
};

test("a phone call's page", async (t) => {
  const [{ gateway, twilio }, you] = await Promise.all([phoneGateway(t), person(t)]);
  const { links } = await gateway.run("start", CALLEE, "cancel my gym membership, and ask when it ends", "--detach");
  await you.page.goto(links.you);
  await you.button("Join").click();
  await you.sees("Ringing you");
  const hint = (kind, text, more) => you.receives({ type: "hint", kind, text, t: 9, at: 1e6, warning: kind !== "menu", ...more });

  await t.test("keeps a note in view, once, and lets the agenda be changed", async () => {
    const agenda = you.page.locator("#checklist li");
    await you.page.getByLabel("Something to get").fill("shop: 12");
    await you.button("Add note").dblclick();
    await you.page.locator("#notes li").waitFor();
    await you.page.getByLabel("Something to get").fill("ask whether there is parking");
    await you.button("Add note").click();
    await agenda.filter({ hasText: "parking" }).waitFor();
    await you.button("Edit").click();
    await photograph(you.page, "agenda");
    await you.button(/Take off.*parking/).click();
    await agenda.filter({ hasText: "parking" }).waitFor({ state: "detached" });
    await you.page.reload();
    await you.sees(/Taken off.*parking/);
    assert.equal(await you.page.locator("#notes li", { hasText: "shop: 12" }).count(), 1);
  });

  await t.test("sends keys once, and says whether they went", async () => {
    await you.receives({ type: "state", state: "live", at: 0 });
    await you.receives({ type: "line", party: "menu" });
    await you.sees("In a menu · Ghost is listening");
    await you.button("#").click();
    await you.button("Send keys").click();
    await you.sees("The call is not connected yet.");

    const sent = [];
    await you.page.route("**/call/act", (route) => {
      sent.push(route.request().postDataJSON().action.digits);
      return route.fulfill({ json: { ok: true } });
    });
    await hint("menu", "menu: memberships → press 2");
    await photograph(you.page, "menu");
    await you.button("Press 2").dblclick();
    await you.sees("✓ Sent 2");
    await you.button("Send keys").dblclick();
    await you.sees("Sent #");
    assert.deepEqual(sent, ["2", "#"]);
    await you.page.unrouteAll();
  });

  await t.test("says what Ghost does not hear or save", async () => {
    await you.receives({ type: "line", party: "person" });
    await you.receives({ type: "turn", index: 0, speaker: "them", text: "Second.", t: 12 });
    await you.receives({ type: "turn", index: 1, speaker: "you", text: "First.", t: 11 });
    assert.deepEqual(await you.page.locator("#captions span", { hasText: /First|Second/ }).allTextContents(), ["First.", "Second."]);
    await you.receives({ type: "hearing", you: false, them: false, cause: "listening_limit", t: 60 });
    await you.sees("Ghost has stopped listening");
    await you.button("Keep listening").waitFor();
    await you.receives({ type: "notice", kind: "not_saved", text: "This call is not being saved.", t: 61 });
    await you.page.getByRole("alert").getByText("not being saved").waitFor();
    await photograph(you.page, "troubles");
    await you.receives({ type: "notice", kind: "saved", text: "This call is being saved again.", t: 70 });
    await you.receives({ type: "hearing", you: true, them: true, t: 75 });
    await you.sees("Ghost did not hear the call from 01:00 to 01:15.");
    assert.equal(await you.page.locator("#unsaved").textContent(), "");
  });

  await t.test("keeps a scam in view after the next hint, unless it is withdrawn", async () => {
    await hint("scam", "they want a code → hang up and call your bank", { id: 7 });
    await you.sees("Possible scam");
    await photograph(you.page, "scam");
    await hint("pressure", "they are rushing you → take your time");
    await you.sees("This may be a scam.");
    await you.receives({ type: "withdrawn", hint: 7 });
    await you.sees("Withdrawn: they want a code");
    assert.equal(await you.page.locator("#scam").isVisible(), false);
  });

  await t.test("shows what became of the SMS, after a reload too", async () => {
    await you.button("Hang up").click();
    await you.page.getByLabel("Follow-up").fill("Thanks & bye");
    assert.equal(await you.link("Text it").getAttribute("href"), `sms:${CALLEE}?&body=Thanks%20%26%20bye`);
    await you.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await you.button("Copy").click();
    await you.sees("Copied.");
    assert.equal(await you.page.evaluate("navigator.clipboard.readText()"), "Thanks & bye");
    await you.button("Send SMS").dblclick();
    await you.sees("The SMS is on its way.");
    assert.deepEqual(twilio.messages.map(({ Body }) => Body), ["Thanks & bye"]);
    await twilio.report(twilio.messages[0], "delivered");
    await you.page.reload();
    await you.sees("The SMS was delivered.");
    assert.equal(await you.button("Send SMS").count(), 0);
  });

  await t.test("puts cautions first in a summary, and quotes both people when in doubt", async () => {
    await you.page.evaluate(async (summary) => {
      const { summaryParts } = await import(new URL("call/summary.js", location.href));
      document.getElementById("findings").replaceChildren(...summaryParts(summary));
    }, SUMMARY);
    const order = /^Take care\s+This looked like a scam.+Unclear.+look into it.+Okay, I see.+when it ends.+runs to January.+Turned down\s+\$29 a month.+email a confirmation\s+Them · by Fri, Jan 3/s;
    assert.match(await you.page.locator("#findings").innerText(), order);
    await photograph(you.page, "doubt");
  });

  assert.equal(await you.page.evaluate("microphoneRequests"), 0);
  assert.deepEqual(you.seen.errors, []);
});
