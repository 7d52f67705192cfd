// A gateway, and people with a browser each.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { silence, wav } from "./speech.js";

const TARGET = fileURLToPath(new URL("../../target/", import.meta.url));
const GHOST = process.env.GHOST_BINARY ?? join(TARGET, "debug/ghost");
const RELEASED_DATABASE = new URL("../fixtures/databases/schema-1.db", import.meta.url);
const CHROMIUM = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
/** Generous, because the machine may be busy. Nothing waits this long unless it is failing. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);
export const PHONE = { width: 360, height: 740 };

export async function eventually(what, check, patience = PATIENCE_MS) {
  for (const deadline = Date.now() + patience; Date.now() < deadline; await sleep(100)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${what}`);
}

export class Gateway {
  log = "";
  #home = mkdtempSync(join(tmpdir(), "ghost-"));
  #process;

  /** With `released`, its database begins as one that the last release left. */
  static async start(test, settings = {}, { released = false } = {}) {
    const gateway = new Gateway();
    if (released) copyFileSync(RELEASED_DATABASE, join(gateway.#home, "ghost.db"));
    const inherited = Object.entries(process.env).filter(([name]) => !/^(GHOST|HERMES|TWILIO|PUBLIC_BASE|PORT)/.test(name));
    const ours = { GHOST_HOME: gateway.#home, GHOST_PORT: "0", GHOST_SECOND_HEARING: "false", GHOST_LOG: "trace" };
    gateway.env = { ...Object.fromEntries(inherited), ...ours, ...settings };
    test.after(async () => {
      await gateway.crash();
      rmSync(gateway.#home, { recursive: true });
    });
    await gateway.serve();
    return gateway;
  }

  /** After a crash it listens where it did before. */
  async serve() {
    this.#process = spawn(GHOST, ["serve"], { env: this.env });
    for (const stream of [this.#process.stdout, this.#process.stderr]) stream.on("data", (text) => (this.log += text));
    const health = async () => {
      this.url = new URL(JSON.parse(readFileSync(join(this.#home, "gateway.json"))).url);
      return (await fetch(new URL("healthz", this.url))).ok;
    };
    const isHealthy = () => {
      assert.equal(this.#process.exitCode, null, this.log);
      return health().catch(() => false);
    };
    // The first run downloads the models.
    await eventually("the gateway", isHealthy, 3 * PATIENCE_MS);
    this.env.GHOST_PORT = this.url.port;
  }

  async crash() {
    if (this.#process.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async run(...words) {
    return JSON.parse((await promisify(execFile)(GHOST, [...words, "--json"], { env: this.env })).stdout);
  }
}

/** A browser of their own, whose microphone plays `says` once from each time that it is opened. */
export async function person(test, { says = silence(1), loops = false, flags = ["--use-fake-ui-for-media-stream"] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "microphone-"));
  writeFileSync(join(folder, "says.wav"), wav(says));
  const microphone = `--use-file-for-fake-audio-capture=${join(folder, "says.wav")}${loops ? "" : "%noloop"}`;
  const args = ["--use-fake-device-for-media-stream", microphone, "--no-proxy-server", ...flags];
  const browser = await chromium.launch({ executablePath: CHROMIUM, args });
  test.after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });
  const context = await browser.newContext({ viewport: PHONE, deviceScaleFactor: 2, locale: "en-US" });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.addInitScript(instrument);
  // So that a change to the page can be tried without building the gateway again.
  if (process.env.ASSETS) await context.route(/\/call\/.+\.(js|css)$/, (route) => route.fulfill({ path: join(process.env.ASSETS, route.request().url().split("/call/")[1]) }));
  const page = await context.newPage();
  const seen = { texts: [], requests: [], errors: [] };
  page.on("websocket", (socket) => {
    seen.requests.push(socket.url());
    socket.on("framereceived", ({ payload }) => typeof payload === "string" && seen.texts.push(JSON.parse(payload)));
  });
  page.on("request", (request) => seen.requests.push(JSON.stringify([request.url().split("#")[0], request.headers()])));
  page.on("pageerror", (error) => seen.errors.push(error.message));
  page.on("console", (line) => /Content.Security/i.test(line.text()) && seen.errors.push(line.text()));
  return {
    page,
    seen,
    button: (name) => page.getByRole("button", { name }),
    link: (name) => page.getByRole("link", { name }),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** As if the gateway had sent this. */
    receives: (event) => page.evaluate((data) => window.socket.dispatchEvent(new MessageEvent("message", { data })), JSON.stringify(event)),
    /** The loudest sample that their loudspeaker has played between two moments. */
    loudest: (from = 0, to = Infinity) =>
      page.evaluate(([from, to]) => Math.max(0, ...window.played.filter((it) => it.at >= from && it.at <= to).map((it) => it.peak)), [from, to]),
  };
}

/** Leaves pictures in target/screenshots, at both sizes and in both themes, if SCREENSHOTS is set. */
export async function photograph(page, name) {
  if (!process.env.SCREENSHOTS) return;
  mkdirSync(join(TARGET, "screenshots"), { recursive: true });
  for (const [size, viewport] of Object.entries({ desktop: { width: 1180, height: 720 }, phone: PHONE })) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(TARGET, `screenshots/${name}-${size}-${colorScheme}.png`), animations: "disabled" });
    }
  }
}

/** Runs in the page: notes what reaches the loudspeaker, and keeps the socket within reach. */
function instrument() {
  Object.assign(window, { played: [], clips: [], microphoneRequests: 0, wakeLocks: [] });
  if (navigator.wakeLock) {
    navigator.wakeLock.request = async () => {
      window.wakeLocks.push({ inTap: window.event?.type === "click" });
      return { release() {} };
    };
  }
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (to) {
    if (to instanceof AudioDestinationNode) {
      window.sound = this.context;
      const tap = this.context.createScriptProcessor(2048, 1, 1);
      tap.onaudioprocess = ({ inputBuffer }) => {
        window.played.push({ at: Date.now(), peak: Math.max(...inputBuffer.getChannelData(0).map(Math.abs)) });
      };
      connect.call(connect.call(this, tap), to);
      if (this instanceof AudioBufferSourceNode) {
        const from = Date.now();
        this.addEventListener("ended", () => window.clips.push({ from, to: Date.now() }));
      }
    }
    return connect.call(this, to);
  };
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      window.socket = super(url);
    }
  };
  const devices = navigator.mediaDevices ?? {};
  const { getUserMedia } = devices;
  devices.getUserMedia = (constraints) => {
    window.microphoneRequests += 1;
    return getUserMedia.call(devices, constraints).then((stream) => (window.microphone = stream));
  };
}
