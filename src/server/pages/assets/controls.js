// The user's buttons and keys. A switch shows what the call says, never what was merely asked for.

import { byId, copy, oneAtATime, toast } from "./dom.js";

/** @import { Connection, Invitation } from "./connection.js" */
/** @typedef {{ intervene: boolean, hushed: boolean, paused: boolean, earpiece: boolean }} Switches */

export class Controls {
  /** @type {Switches} */
  #switches = { intervene: false, hushed: false, paused: false, earpiece: false };
  #connection;
  #isOwner;

  /**
   * @param {Connection} connection
   * @param {Invitation} invitation
   */
  constructor(connection, { mode, owner = false, their_link }) {
    this.#connection = connection;
    this.#isOwner = owner;
    const buttons = {
      ask: () => this.#send("hint"),
      speak: () => this.#send("speak"),
      hush: () => this.#send("hush", { on: !this.#switches.hushed }, true),
      pause: () => this.#send("pause", { on: !this.#switches.paused }),
      extend: () => this.#send("extend", {}, true),
      "listen-longer": () => this.#send("extend", {}, true),
      async hangup() {
        toast("Hanging up…");
        toast((await connection.hangUp()).error ?? "");
      },
    };
    for (const [id, work] of Object.entries(buttons)) byId(id).onclick = oneAtATime(work);
    this.#bindSwitch("intervene", "allow");
    this.#bindSwitch("earpiece", "on");
    const say = byId("say", HTMLFormElement);
    say.onsubmit = oneAtATime(async () => {
      if (await this.#send("say", { text: new FormData(say).get("text") }, true)) say.reset();
    });
    for (const part of document.querySelectorAll("[data-modes]")) {
      part.toggleAttribute("hidden", !part.getAttribute("data-modes")?.includes(mode));
    }
    byId("borrowed").hidden = owner;
    if (their_link) offerLink(their_link);
    addEventListener("keydown", pressShortcut);
    this.show(this.#switches);
  }

  /** @param {Switches} switches */
  show(switches) {
    this.#switches = switches;
    byId("hush").setAttribute("aria-pressed", `${switches.hushed}`);
    byId("pause").setAttribute("aria-pressed", `${switches.paused}`);
    byId("say-it", HTMLButtonElement).disabled = !switches.intervene;
    for (const name of /** @type {const} */ (["intervene", "earpiece"])) {
      // Anyone may switch these off.
      const disabled = !this.#isOwner && !switches[name];
      Object.assign(byId(name), { checked: switches[name], disabled });
    }
  }

  /**
   * @param {string} verb
   * @param {string} field
   */
  #bindSwitch(verb, field) {
    const box = byId(verb, HTMLInputElement);
    box.onchange = async () => {
      if (!(await this.#send(verb, { [field]: box.checked }, true))) this.show(this.#switches);
    };
  }

  /**
   * @param {string} verb
   * @param {object} [fields]
   * @param {boolean} [confirm] Whether success needs words too.
   */
  async #send(verb, fields, confirm = false) {
    const reply = await this.#connection.act(verb, fields);
    toast(reply.error ?? (confirm && reply.message ? reply.message : ""));
    return reply.ok;
  }
}

/** @param {string} token The other party's. */
function offerLink(token) {
  const box = byId("their-link", HTMLInputElement);
  box.value = new URL(`call#${token}`, location.href).href;
  byId("local-only").hidden = !/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  byId("copy-link").onclick = async () => toast(await copy(box));
  byId("share-link").hidden = !navigator.share;
  // It rejects when the user closes the sheet, which needs no answer.
  byId("share-link").onclick = () => navigator.share({ text: "Join my call", url: box.value }).catch(() => {});
}

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.matches("textarea, form input");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const pressed = `${event.shiftKey ? "Shift+" : ""}${event.key.toUpperCase()}`;
  for (const button of document.querySelectorAll("button")) {
    if (button.getAttribute("aria-keyshortcuts") === pressed && button.offsetParent) button.click();
  }
}
