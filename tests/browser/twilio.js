// A gateway behind a proxy that adds a path prefix, and a Twilio whose phones only ever ring.

import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { Gateway } from "./support.js";

const PREFIX = "/some/where";
const [ACCOUNT, TOKEN, FROM] = [`AC${"0".repeat(32)}`, "made-up", "+12025550100"];
export const CALLEE = "+12025550102";

const sid = (kind) => kind + randomBytes(16).toString("hex");

export async function phoneGateway(t, options) {
  const messages = [];
  const answer = async (incoming) => {
    const fields = Object.fromEntries(new URLSearchParams(await text(incoming)));
    if (!incoming.url.includes("/Messages")) return { sid: sid("CA"), status: fields.Status ?? "ringing" };
    if (fields.Body) messages.push({ ...fields, sid: sid("SM") });
    return { sid: messages.at(-1)?.sid, status: "queued" };
  };
  const base = await standIn(t, () => gateway.url.port, answer);
  const settings = {
    TWILIO_API_BASE_URL: base,
    TWILIO_ACCOUNT_SID: ACCOUNT,
    TWILIO_AUTH_TOKEN: TOKEN,
    TWILIO_FROM_NUMBER: FROM,
    GHOST_USER_NUMBER: "+12025550101",
    PUBLIC_BASE_URL: base + PREFIX,
  };
  const gateway = await Gateway.start(t, settings, options);
  await gateway.run("config", "set", "allowlist", CALLEE);
  const twilio = {
    messages,
    report: ({ StatusCallback, sid }, MessageStatus) => webhook(StatusCallback, { MessageSid: sid, MessageStatus }),
    ring: (From) => webhook(`${base}${PREFIX}/twilio/incoming`, { CallSid: sid("CA"), CallStatus: "ringing", From, To: FROM }),
  };
  return { gateway, twilio, home: `${base}${PREFIX}/` };
}

function webhook(address, fields) {
  const [url, form] = [address.split("#")[0], new URLSearchParams({ AccountSid: ACCOUNT, ...fields })];
  form.sort();
  const signature = createHmac("sha1", TOKEN).update(url + [...form].flat().join("")).digest("base64");
  return fetch(url, { method: "POST", headers: { "x-twilio-signature": signature }, body: form });
}

/** One server is both the proxy and Twilio. */
async function standIn(t, gatewayPort, answerAsTwilio) {
  const inner = (url) => url.slice(PREFIX.length);
  const server = createServer(async (incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith(PREFIX)) return outgoing.end(JSON.stringify(await answerAsTwilio(incoming)));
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
