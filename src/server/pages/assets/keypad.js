// Keys for their phone menu. They go only on Send, so that a slip can be seen and taken back.

import { byId, make, oneAtATime, setText } from "./dom.js";

/** @import { Connection } from "./connection.js" */

/** Twilio's own limit. */
const MAX_KEYS = 32;

export class Keypad {
  #typed = "";
  #connection;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    for (const key of "123456789*0#") {
      byId("keys").append(make("button", { onclick: () => this.#type(this.#typed + key) }, key));
    }
    byId("unkey").onclick = () => this.#type(this.#typed.slice(0, -1));
    byId("send-keys").onclick = oneAtATime(async () => {
      const keys = this.#typed;
      if (await this.#send(keys)) this.#type(this.#typed.slice(keys.length));
    });
    this.#type("");
  }

  /**
   * Offers the key that a hint names, until the next hint or the end of the menu.
   * @param {string} [hint]
   */
  suggest(hint) {
    const key = hint?.match(/→ press ([\d*#]+)$/)?.[1];
    if (!key) return byId("suggestion").replaceChildren();
    const send = async () => {
      if (await this.#send(key)) Object.assign(button, { textContent: `✓ Sent ${key}`, disabled: true });
    };
    const button = make("button", { onclick: oneAtATime(send) }, `Press ${key}`);
    byId("suggestion").replaceChildren(button);
  }

  /** @param {string} keys */
  #type(keys) {
    this.#typed = keys.slice(0, MAX_KEYS);
    setText("typed", this.#typed);
    for (const id of ["unkey", "send-keys"]) byId(id, HTMLButtonElement).disabled = !keys;
  }

  /** @param {string} digits */
  async #send(digits) {
    const { ok, error = `Sent ${digits}` } = await this.#connection.act("press", { digits });
    setText("keys-sent", error);
    return ok;
  }
}
