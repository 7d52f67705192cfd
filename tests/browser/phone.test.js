// The page beside a phone call, behind a proxy that adds a path prefix. The phone here only ever
// rings, so later events are handed to the page; tests/e2e/web has a whole call, without a browser.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { Gateway, person, photograph } from "./support.js";

const PREFIX = "/some/where";
const CALLEE = "+12025550102";

/** One server is both the proxy and Twilio. */
async function standIn(t, gatewayPort) {
  const inner = (url) => url.slice(PREFIX.length);
  const server = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(PREFIX)) return outgoing.end(JSON.stringify({ sid: `CA${"1".repeat(32)}`, status: "ringing" }));
    const onward = request({ host: "127.0.0.1", port: gatewayPort(), path: inner(url), method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward).on("error", () => outgoing.destroy());
  });
  server.on("upgrade", ({ url, headers }, socket) => {
    const onward = connect(gatewayPort(), "127.0.0.1");
    onward.write([`GET ${inner(url)} HTTP/1.1`, ...Object.entries(headers).map((it) => it.join(": ")), "", ""].join("\r\n"));
    for (const end of [socket, onward]) end.on("error", () => {});
    socket.pipe(onward).pipe(socket);
  });
  t.after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

test("a phone call's page has a keypad, the line's state and the SMS, and no microphone", async (t) => {
  const base = await standIn(t, () => gateway.url.port);
  const gateway = await Gateway.start(t, {
    TWILIO_API_BASE_URL: base,
    TWILIO_ACCOUNT_SID: `AC${"0".repeat(32)}`,
    TWILIO_AUTH_TOKEN: "made-up",
    TWILIO_FROM_NUMBER: "+12025550100",
    GHOST_USER_NUMBER: "+12025550101",
    GHOST_ALLOWLIST: CALLEE,
    PUBLIC_BASE_URL: base + PREFIX,
  });
  const you = await person(t);
  const { links } = await gateway.run("start", CALLEE, "lower my bill to $55 a month", "--detach");
  await you.page.goto(links.you);
  await you.button("Join").click();
  await you.sees("Ringing you");
  const asks = async (act) => {
    const [sent] = await Promise.all([you.page.waitForRequest("**/act"), act()]);
    return sent.postDataJSON().action;
  };

  await you.receives({ type: "state", state: "live", at: 0 });
  await you.receives({ type: "line", party: "menu" });
  await you.sees("In a menu");
  assert.deepEqual(await asks(() => you.button("#").click()), { verb: "press", digits: "#" });
  await you.sees("The call is not connected yet.");
  await you.receives({ type: "line", party: "hold" });
  await you.sees("On hold");
  await you.receives({ type: "notice", seq: 900, kind: "recap", text: "You want $55; they offered $70.", t: 61 });
  await you.page.locator("#notice", { hasText: "they offered $70" }).waitFor();
  await photograph(you.page, "phone");

  await you.page.getByText("More", { exact: true }).click();
  await you.page.getByLabel("A fact for Ghost").fill("shop: 12");
  assert.deepEqual(await asks(() => you.button("Add note").click()), { verb: "note", text: "shop: 12" });
  await you.sees("Noted.");
  assert.deepEqual(await asks(() => you.button("Extend").click()), { verb: "extend" });

  await you.button("Hang up").click();
  await you.page.getByLabel("Follow-up SMS").fill("Thank you.");
  await you.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await you.button("Copy").click();
  await you.sees("Copied.");
  assert.equal(await you.page.evaluate("navigator.clipboard.readText()"), "Thank you.");
  assert.deepEqual(await asks(() => you.button("Send SMS").click()), { verb: "sms", text: "Thank you." });
  assert.equal(await you.page.evaluate("microphoneRequests"), 0);
  assert.deepEqual(you.seen.errors, []);
});
