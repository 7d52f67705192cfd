// The page's link, and its connection to the gateway, which comes back by itself.

/**
 * @typedef {object} Invitation
 * @property {"you" | "them"} side
 * @property {"twilio" | "web" | "room"} mode
 * @property {boolean} joined
 * @property {boolean} ended
 * @property {boolean} [owner] The page has the owner's powers, and not an agent's.
 * @property {boolean} [can_text]
 * @property {boolean} [announce] The other party is to be told that the call is transcribed.
 *
 * @typedef {{ link: string, key: string, seen: number }} Seat `seen` is the last event shown.
 * @typedef {{ ok: boolean, message?: string, error?: string, sms?: string }} Reply
 * @typedef {{ id: string, to: "you" | "everyone" }} Clip
 * @typedef {"open" | "lost" | "over" | "displaced" | "refused"} Status
 *
 * @typedef {object} Listener
 * @property {(message: any) => void} message
 * @property {(frame: ArrayBuffer) => void} voice
 * @property {(clip: Clip, wav: ArrayBuffer) => Promise<void> | undefined} clip
 * @property {(status: Status) => void} status
 */

const STORED_AS = "ghost-seat";
/** The gateway sends something every three seconds. */
const SILENCE_LIMIT_MS = 10_000;
const JOIN_LIMIT_MS = 10_000;
/** Above the longest that the gateway waits for Twilio. */
const COMMAND_LIMIT_MS = 60_000;
const MAX_RETRY_MS = 2000;
/** A second of audio. With more than this unsent, the rest would only arrive too late. */
const MAX_UNSENT_BYTES = 32_000;
/** @type {Record<number, Status>} */
const GOODBYES = { 4000: "over", 4001: "displaced" };

/** The gateway's one answer to a link that is false, spent or expired. */
export class Refused extends Error {}

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  #cursor = 0;
  #isLeaving = false;
  #seat;

  /** For the link in the address, else the one that this tab joined with before a reload. */
  constructor() {
    const link = location.hash.match(/\w+(\.\w+)+/)?.[0];
    const kept = recall();
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const key = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    this.#seat = kept && (link ?? kept.link) === kept.link ? kept : { link: link ?? "", key, seen: 0 };
  }

  /** @returns {Promise<Invitation>} */
  peek() {
    return this.#post("peek", {}, JOIN_LIMIT_MS);
  }

  /** @returns {Promise<Invitation>} */
  async join() {
    const isKept = this.#keep();
    const invitation = await this.#post("join", {}, JOIN_LIMIT_MS);
    if (isKept) history.replaceState(null, "", location.pathname);
    return invitation;
  }

  /**
   * @param {string} verb
   * @param {object} [fields]
   * @returns {Promise<Reply>}
   */
  act(verb, fields) {
    const unanswered = { ok: false, error: "The gateway did not answer." };
    return this.#post("act", { action: { verb, ...fields } }, COMMAND_LIMIT_MS).catch(() => unanswered);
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
    if (seq <= this.#seat.seen) return false;
    this.#seat.seen = seq;
    this.#keep();
    return true;
  }

  /** @param {Int16Array} frame */
  speak(frame) {
    const socket = this.#isLeaving ? undefined : this.#socket;
    if (socket?.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES) socket.send(frame);
  }

  /**
   * Stays connected for as long as there is anything to connect to.
   * @param {Listener} listener
   */
  async run(listener) {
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
      const watchdog = setInterval(() => {
        if (performance.now() - heardAt > SILENCE_LIMIT_MS) finish("lost");
      }, 1000);
      socket.onclose = ({ code }) => finish(GOODBYES[code] ?? "lost");
      socket.onopen = () => {
        socket.send(JSON.stringify({ link: this.#seat.link, key: this.#seat.key, cursor: this.#cursor }));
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
      body: JSON.stringify({ link: this.#seat.link, key: this.#seat.key, ...fields }),
      // Under `no-referrer` some browsers blank the Origin too. A referrer never has the fragment.
      referrerPolicy: "strict-origin",
      signal: AbortSignal.timeout(limitMs),
    });
    // A tunnel whose gateway is down may answer 404 as well, but not in these words.
    if (response.status === 404 && (await response.text()) === "Not found\n") throw new Refused();
    if (!response.ok) throw new Error(`The gateway answered ${response.status}`);
    return response.json();
  }

  /** Where storage is forbidden the call still works, but a reload needs a new link. */
  #keep() {
    try {
      sessionStorage.setItem(STORED_AS, JSON.stringify(this.#seat));
      return true;
    } catch {
      return false;
    }
  }
}

/** @returns {Seat | null} */
function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null");
  } catch {
    return null;
  }
}
