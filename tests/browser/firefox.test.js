// The main path in Firefox. Playwright drives only its own build of it, so this uses Puppeteer.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { spoken } from "./speech.js";
import { eventually, Gateway, PATIENCE_MS, person, PHONE } from "./support.js";

const FIREFOX = process.env.FIREFOX ?? execFileSync("which", ["firefox-esr"]).toString().trim();

/** Firefox runs no audio without a sound card, so it is given one that plays to nowhere. */
async function firefox(t) {
  const folder = mkdtempSync(join(tmpdir(), "pulse-"));
  const socket = join(folder, "socket");
  const env = { ...process.env, HOME: folder, XDG_RUNTIME_DIR: folder, PULSE_SERVER: `unix:${socket}` };
  const modules = ["module-null-sink norewinds=1", `module-native-protocol-unix auth-anonymous=1 socket=${socket}`];
  const pulse = spawn("pulseaudio", ["-n", "--exit-idle-time=-1", ...modules.map((it) => `--load=${it}`)], { env, stdio: "ignore" });
  t.after(async () => {
    await browser?.close();
    if (pulse.kill()) await once(pulse, "exit");
    rmSync(folder, { recursive: true });
  });
  let browser = null;
  await eventually("the sound card", () => existsSync(socket));
  const extraPrefsFirefox = { "media.navigator.streams.fake": true, "media.navigator.permission.disabled": true, "network.proxy.type": 0 };
  browser = await puppeteer.launch({ browser: "firefox", executablePath: FIREFOX, env, extraPrefsFirefox, defaultViewport: PHONE, timeout: PATIENCE_MS });
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

test("in Firefox, a paired browser starts a web call, is heard, and finds the call afterwards", async (t) => {
  const says = spoken("I am sorry, we only have Saturday.");
  const [gateway, page, them] = await Promise.all([Gateway.start(t), firefox(t), person(t, { says })]);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  const shows = (selector, text) => page.evaluate((selector, text) => document.querySelector(selector)?.innerText.includes(text), selector, text);
  // A page that is being replaced cannot be asked.
  const sees = (selector, text) => eventually(text, () => shows(selector, text).catch(() => false));
  const tap = (selector) => page.locator(selector).click();

  await page.goto((await gateway.run("pair")).link);
  await tap("#pair button");
  await sees("#view", "Ready when you are");
  await tap("#action a");
  await tap(".choice label:nth-child(2)");
  await page.type("textarea", "book a table Friday 8pm, budget $80");
  await sees(".chips", "$80");
  await tap("#action button");

  await sees("#invite", "Copy link");
  await them.page.goto(await page.$eval("#their-link", (box) => box.value));
  await them.button("Join").click();
  await sees("#captions", "Saturday");
  await eventually("Firefox's microphone, which plays a tone", async () => (await them.loudest()) > 0.001);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: "target/screenshots/firefox.png" });
  await tap("#hangup");
  await sees("#findings", "Correct, export or forget");

  await tap("#home");
  await sees("#view", "book a table");
  await tap(".list a");
  await sees("#view", "You ended the call.");
  assert.deepEqual(errors, []);
});
