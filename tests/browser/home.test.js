// The home page, on a phone that is paired with a gateway whose calls the last release stored.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { person, photograph } from "./support.js";
import { CALLEE, phoneGateway } from "./twilio.js";

const MARKUP = '<img src=x id="injected">';

test("the home page", async (t) => {
  const [{ gateway, twilio, home }, you] = await Promise.all([phoneGateway(t, { released: true }), person(t)]);
  const { page } = you;
  page.on("dialog", (dialog) => dialog.accept());
  const tab = (name) => page.getByRole("navigation").getByRole("link", { name }).click();
  const type = (label, text) => page.getByLabel(label, { exact: true }).fill(text);
  const look = async (name) => {
    const unfit = await page.evaluate(faults);
    await photograph(page, `home-${name}`);
    assert.deepEqual(unfit, [], name);
  };
  // The last release left one call unfinished.
  await gateway.run("hangup");

  await t.test("shows a stranger only how to pair, and pairs one browser with a link", async () => {
    await page.goto(home);
    await you.sees("ghost pair");
    await look("stranger");
    const { link } = await gateway.run("pair");
    await page.goto(link);
    await type("Name this device", "My phone");
    await look("pair");
    await you.button("Pair").click();
    await you.sees("Recent calls");
    assert.deepEqual((await gateway.run("devices")).devices.map(({ name }) => name), ["My phone"]);
    assert.equal(await page.evaluate("document.cookie"), "");
    const manifest = await page.evaluate(() => document.querySelector("[rel=manifest]").href);
    const { start_url, icons } = await (await fetch(manifest)).json();
    assert.equal(new URL(start_url, manifest).href, home);
    for (const { src, type } of icons) assert.equal((await fetch(new URL(src, manifest))).headers.get("content-type"), type);

    const other = await page.context().browser().newPage();
    await other.goto(link);
    await other.getByRole("button", { name: "Pair" }).click();
    await other.getByText("That link has been used").waitFor();
    await other.close();
  });

  await t.test("keeps contacts and facts", async () => {
    await tab("Contacts");
    await you.link("Add a contact").click();
    await type("Name", "Café Zoë");
    await type("Phone number", CALLEE);
    await look("new-contact");
    await you.button("Save").click();
    await you.sees("Saturday 26 Dec");
    await page.getByText("Add a fact").click();
    await type("What it is", "password");
    await type("What to say", "Juniper42");
    await you.button("Save fact").click();
    await page.getByRole("alert").getByText(/password/i).waitFor();
    await type("What it is", "member number");
    await type("What to say", "4417");
    await you.button("Save fact").click();
    await you.button("Remove member number").waitFor();
    await look("contact");

    await tab("Contacts");
    const csv = `\ufeffName,Phone\r\nDr Müller,(202) 555-0143\r\n"${MARKUP.replaceAll('"', '""')}",202-555-0144\r\n`;
    await page.locator("[type=file]").setInputFiles({ name: "contacts.csv", mimeType: "text/csv", buffer: Buffer.from(csv, "utf16le") });
    await Promise.all([you.sees("Dr Müller"), you.sees(MARKUP)]);
    assert.equal(await page.locator("#injected").count(), 0);
    await look("contacts");

    await you.link(MARKUP).click();
    await you.sees("Ghost may not dial this number yet.");
    await you.link("Edit").click();
    await page.getByRole("switch", { name: "Let Ghost dial it" }).check();
    await you.button("Save").click();
    await you.sees("Ghost may dial this number.");
    await you.button("Remove this contact").click();
    await you.sees("Dr Müller");
    assert.equal(await page.getByText(MARKUP).count(), 0);
  });

  await t.test("finds, corrects, exports and compares past calls", async () => {
    await tab("Calls");
    await page.locator(".list li").nth(4).waitFor();
    await look("calls");
    await type("Search calls", "saturday");
    await page.locator(".list li").nth(1).waitFor({ state: "detached" });
    await page.locator(".list a").click();
    await page.getByText("Transcript", { exact: true }).click();
    await page.locator(".turns").getByText("we only have Saturday").waitFor();

    await you.link("Correct").click();
    await type("Time", "20:15");
    await type("A promise that Ghost missed", "email the set menu");
    await type("Due", "2020-01-02");
    await look("correct");
    await you.button("Save").click();
    await you.sees(/Ghost had 7:30/);
    await look("call");
    const [download] = await Promise.all([page.waitForEvent("download"), you.button("Calendar").click()]);
    assert.match(readFileSync(await download.path(), "utf8"), /T201500/);

    await tab("Calls");
    await you.button("Compare").click();
    for (const name of [/Saturday/, /move the booking/]) await page.getByRole("checkbox", { name }).check();
    await look("choose");
    await you.button("Compare 2 calls").click();
    await page.getByRole("cell", { name: /8:15/ }).first().waitFor();
    await look("compare");
  });

  await t.test("raises a promise once, and places the call that chases it", async () => {
    await tab("Home");
    await you.sees("Now due");
    await look("today");
    await page.reload();
    await you.sees("email the set menu");
    assert.equal(await page.getByText("Now due").count(), 0);

    await you.button("Chase").click();
    assert.match(await page.getByLabel("What do you want?").inputValue(), /set menu/);
    await page.getByLabel("What do you want?").fill("book a table for 4, budget $80");
    await page.locator(".chips li", { hasText: "$80" }).waitFor();
    await type("Who", "Dr Müller");
    await page.locator(".warning", { hasText: /allow/i }).waitFor();
    await type("Who", "Café Zoë");
    await you.sees("On hand: member number");
    await look("new");
    await you.button("Call").dblclick();
    await you.sees("Ringing you");
    await page.locator("#last-time", { hasText: "set menu" }).waitFor();

    await you.link("Home").click();
    await you.button("Return to the call").waitFor();
    await look("live");
    await you.button("Return to the call").click();
    await you.button("Hang up").click();
    await you.link("Correct, export or forget").click();
    await you.button("Forget this call").click();
    await you.sees("The call is forgotten.");
    assert.equal((await gateway.run("history")).calls.length, 5);

    await tab("To do");
    await page.getByRole("heading", { name: "Due" }).waitFor();
    await look("todo");
    await page.getByRole("checkbox", { name: "set menu" }).click();
    await page.getByRole("checkbox", { name: "set menu", checked: true }).waitFor();
    assert.doesNotMatch(JSON.stringify(await gateway.run("todo")), /set menu/);
  });

  await t.test("gives an incoming call a goal, and shuts out a revoked device in mid-call", async () => {
    await tab("You");
    await you.sees("This device");
    await look("you");
    await twilio.ring(CALLEE);
    await you.sees("Incoming call");
    await look("incoming");
    await type("Your goal for this call", "ask whether there is parking");
    await you.button("Set goal").click();
    await you.sees("Ghost has your goal.");
    await you.button("Follow the call").click();
    await page.locator("#checklist li", { hasText: "parking" }).waitFor();

    await gateway.run("devices", "--revoke", `${(await gateway.run("devices")).devices[0].id}`);
    await you.sees("no longer works");
    await page.goto(home);
    await you.sees("Pair this device");
  });

  assert.deepEqual(you.seen.errors, []);
});

/** Runs in the page: what spills past a phone's width, has no name, or is too small for a thumb. */
function faults() {
  const found = [...document.querySelectorAll("html, main")].filter((it) => it.scrollWidth > it.clientWidth).map((it) => `${it.localName} is too wide`);
  for (const control of document.querySelectorAll("a:not(th a), button, input, select, textarea, summary")) {
    if (!control.checkVisibility()) continue;
    const target = control.closest("label, .commitment") ?? control;
    if (!(control.ariaLabel || target.textContent.trim())) found.push(`no name: ${control.localName} ${control.textContent}`);
    if (target.getBoundingClientRect().height < 43.5) found.push(`too small: ${control.localName} ${control.textContent}`);
  }
  return found;
}
