// The control API, as a paired device. Its credential is a cookie that no script can read.

/** Above the longest that the gateway waits for Twilio. */
const LIMIT_MS = 60_000;

/** Its message is fit to show. */
export class Failure extends Error {}
/** The gateway said nothing, so the same request may yet succeed. */
export class Unreachable extends Failure {}
/** This browser is not paired, or is no longer. The window also gets an `unpaired` event. */
export class Unpaired extends Failure {}

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query]
 */
export function get(path, query = {}) {
  return request("GET", `v1/${path}?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, `${value}`]))}`);
}

/**
 * @param {string} path
 * @param {object} [fields]
 */
export function post(path, fields = {}) {
  return request("POST", `v1/${path}`, fields);
}

/** @param {string} path */
export function remove(path) {
  return request("DELETE", `v1/${path}`);
}

/**
 * @param {string} method
 * @param {string} url
 * @param {object} [fields]
 * @returns {Promise<any>} The answer, if it is a success.
 */
export async function request(method, url, fields) {
  let text, reply;
  try {
    const response = await fetch(url, {
      method,
      // No other site can add a header, so this shows that the cookie was meant to be sent.
      headers: { "ghost-device": "1", "content-type": "application/json" },
      body: JSON.stringify(fields),
      referrerPolicy: "strict-origin",
      signal: AbortSignal.timeout(LIMIT_MS),
    });
    text = await response.text();
    reply = JSON.parse(text);
  } catch {
    // A tunnel whose gateway is down may answer 404 as well, but not in these words.
    if (text !== "Not found\n") throw new Unreachable("Ghost cannot be reached. Check your connection, and that it is running.");
    if (url !== "pair") {
      // An unknown path gets the same answer as a stranger.
      await request("POST", "pair", {});
      throw new Failure("Ghost has nothing at that address.");
    }
    dispatchEvent(new Event("unpaired"));
    throw new Unpaired("This device is not paired.");
  }
  if (!reply.ok) throw new Failure(reply.error);
  return reply;
}
