// The page's link, and its connection to the gateway, which comes back by itself.

/**
 * @typedef {object} Invitation
 * @property {"you" | "them"} side
 * @property {"twilio" | "web" | "room"} mode
 * @property {boolean} joined
 * @property {boolean} ended
 * @property {boolean} [owner] The page has the owner's powers, and not an agent's.
 * @property {string} [id] The call's.
 * @property {boolean} [paired] This browser has the home page too.
 * @property {string | null} [their_link] The token of the other party's link.
 * @property {boolean} [announce] The other party is to be told that the call is transcribed.
 *
 * @typedef {{ link: string, seen: number }} TabState `seen` is the last event shown.
 * @typedef {{ ok: boolean, message?: string, error?: string, [field: string]: any }} Reply
 * @typedef {{ id: string, to: "you" | "everyone" }} Clip
 * @typedef {"open" | "lost" | "over" | "displaced" | "refused"} Status
 *
 * @typedef {object} Listener
 * @property {(message: any) => void} message
 * @property {(frame: ArrayBuffer) => void} voice
 * @property {(clip: Clip, wav: ArrayBuffer) => Promise<void> | undefined} clip
 * @property {(status: Status) => void} status
 */

/** The tab keeps its link, for a reload. The browser keeps the key that makes a link its own. */
const [TAB, KEY] = ["ghost-seat", "ghost-key"];
/** The gateway sends something every three seconds. */
const SILENCE_LIMIT_MS = 10_000;
const JOIN_LIMIT_MS = 10_000;
/** Above the longest that the gateway waits for Twilio. */
const COMMAND_LIMIT_MS = 60_000;
const MAX_RETRY_MS = 2000;
/** Two seconds of audio. With more unsent the connection counts as lost, so that a gap is marked. */
const MAX_UNSENT_BYTES = 64_000;
const UNANSWERED = { ok: false, error: "Ghost did not answer. Check your connection and try again." };
/** @type {Record<number, Status>} */
const GOODBYES = { 4000: "over", 4001: "displaced" };

/** The gateway's one answer to a link that is false, spent or expired. */
export class Refused extends Error {}

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  #cursor = 0;
  #isLeaving = false;
  #lose = () => {};
  /**
   * The ids of actions that were not answered. One that is tried again may have been done already.
   * @type {Map<string, string>}
   */
  #unanswered = new Map();
  #tab;
  #key;

  /** For the link in the address, else the one that this tab joined with before a reload. */
  constructor() {
    const link = location.hash.match(/\w+(\.\w+)+/)?.[0];
    const kept = recall("sessionStorage", TAB);
    this.isReload = !!kept && (link ?? kept.link) === kept.link;
    this.#tab = /** @type {TabState} */ (this.isReload ? kept : { link: link ?? "", seen: 0 });
    this.#key = recall("localStorage", KEY) ?? randomId();
  }

  /** @returns {Promise<Invitation>} */
  peek() {
    return this.#post("peek", {}, JOIN_LIMIT_MS);
  }

  /** @returns {Promise<Invitation>} */
  async join() {
    const isKept = keep("localStorage", KEY, this.#key) && keep("sessionStorage", TAB, this.#tab);
    const invitation = await this.#post("join", {}, JOIN_LIMIT_MS);
    if (isKept) history.replaceState(null, "", location.pathname);
    return invitation;
  }

  /**
   * @param {string} verb
   * @param {object} [fields]
   * @returns {Promise<Reply>}
   */
  async act(verb, fields) {
    const action = { verb, ...fields };
    const same = JSON.stringify(action);
    const tap = this.#unanswered.get(same) ?? randomId();
    this.#unanswered.set(same, tap);
    try {
      const reply = await this.#post("act", { action, tap }, COMMAND_LIMIT_MS);
      this.#unanswered.delete(same);
      return reply;
    } catch {
      return UNANSWERED;
    }
  }

  /**
   * The microphone stops at once, and the gateway is told as soon as it can be.
   * @returns {Promise<Reply>}
   */
  async hangUp() {
    this.#isLeaving = true;
    for (;;) {
      try {
        return await this.#post("act", { action: { verb: "hangup" } }, COMMAND_LIMIT_MS);
      } catch (error) {
        if (error instanceof Refused) return { ok: false, error: "This page is no longer on the call." };
        await new Promise((resolve) => setTimeout(resolve, MAX_RETRY_MS));
      }
    }
  }

  /**
   * Whether this tab is showing an event for the first time, reloads included.
   * @param {number} seq
   */
  isNews(seq) {
    if (seq <= this.#tab.seen) return false;
    this.#tab.seen = seq;
    keep("sessionStorage", TAB, this.#tab);
    return true;
  }

  /** @param {Int16Array} frame */
  speak(frame) {
    const socket = this.#isLeaving ? undefined : this.#socket;
    if (socket?.readyState !== WebSocket.OPEN) return;
    if (socket.bufferedAmount < MAX_UNSENT_BYTES) socket.send(frame);
    else this.#lose();
  }

  /**
   * Stays connected for as long as there is anything to connect to.
   * @param {Listener} listener
   */
  async run(listener) {
    addEventListener("offline", () => this.#lose());
    for (let wait = 125; ; wait = Math.min(2 * wait, MAX_RETRY_MS)) {
      /** @type {Status} */
      let status;
      try {
        await this.join();
        status = await this.#listen(listener);
      } catch (error) {
        status = error instanceof Refused ? "refused" : "lost";
      }
      listener.status(status);
      if (status !== "lost") return;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  /**
   * @param {Listener} listener
   * @returns {Promise<Status>} Why the socket closed.
   */
  #listen(listener) {
    const url = new URL("call/socket", location.href).href.replace(/^http/, "ws");
    const socket = (this.#socket = new WebSocket(url));
    socket.binaryType = "arraybuffer";
    return new Promise((resolve) => {
      /** @type {Clip | undefined} */
      let announced;
      let heardAt = performance.now();
      const finish = (/** @type {Status} */ status) => {
        clearInterval(watchdog);
        socket.onmessage = null;
        socket.close();
        resolve(status);
      };
      this.#lose = () => finish("lost");
      const watchdog = setInterval(() => {
        if (performance.now() - heardAt > SILENCE_LIMIT_MS) finish("lost");
      }, 1000);
      socket.onclose = ({ code }) => finish(GOODBYES[code] ?? "lost");
      socket.onopen = () => {
        socket.send(JSON.stringify({ link: this.#tab.link, key: this.#key, cursor: this.#cursor }));
        listener.status("open");
      };
      socket.onmessage = ({ data }) => {
        heardAt = performance.now();
        if (typeof data === "string") {
          const message = JSON.parse(data);
          this.#cursor = message.seq ?? this.#cursor;
          if (message.type === "clip") announced = message;
          else listener.message(message);
        } else if (announced) {
          const report = JSON.stringify({ played: announced.id });
          // One that could not be played goes unreported, and so unconfirmed.
          listener.clip(announced, data)?.then(() => socket.send(report), () => {});
          announced = undefined;
        } else {
          listener.voice(data);
        }
      };
    });
  }

  /**
   * @param {string} path
   * @param {object} fields
   * @param {number} limitMs
   */
  async #post(path, fields, limitMs) {
    const response = await fetch(`call/${path}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ link: this.#tab.link, key: this.#key, ...fields }),
      // Under `no-referrer` some browsers blank the Origin too. A referrer never has the fragment.
      referrerPolicy: "strict-origin",
      signal: AbortSignal.timeout(limitMs),
    });
    // A tunnel whose gateway is down may answer 404 as well, but not in these words.
    if (response.status === 404 && (await response.text()) === "Not found\n") throw new Refused();
    if (!response.ok) throw new Error(`The gateway answered ${response.status}`);
    return response.json();
  }
}

function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Where storage is forbidden the call still works, but a reload needs a new link.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} name
 * @param {unknown} value
 */
function keep(storage, name, value) {
  try {
    window[storage].setItem(name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} name
 */
function recall(storage, name) {
  try {
    return JSON.parse(window[storage].getItem(name) ?? "null");
  } catch {
    return null;
  }
}
