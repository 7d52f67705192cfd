// The user's buttons and keys. A switch shows what the call says, never what was merely asked for.

import { byId, make, setText } from "./dom.js";

/** @import { Connection, Invitation } from "./connection.js" */
/** @typedef {{ intervene: boolean, hushed: boolean, paused: boolean, earpiece: boolean }} Switches */

const TOAST_LIFE_MS = 5000;
/** Keys tapped this close together are sent as one, because each sending interrupts their line. */
const KEY_GAP_MS = 900;

export class Controls {
  /** @type {Switches} */
  #switches = { intervene: false, hushed: false, paused: false, earpiece: false };
  #keys = "";
  #keyTimer = 0;
  #toastTimer = 0;
  #connection;
  #isOwner;

  /**
   * @param {Connection} connection
   * @param {Invitation} invitation
   */
  constructor(connection, { mode, owner = false }) {
    this.#connection = connection;
    this.#isOwner = owner;
    byId("ask").onclick = () => this.#send("hint");
    byId("speak").onclick = () => this.#send("speak");
    byId("hush").onclick = () => this.#send("hush", { on: !this.#switches.hushed }, true);
    byId("pause").onclick = () => this.#send("pause", { on: !this.#switches.paused }, true);
    byId("hangup").onclick = async () => {
      this.#toast("Hanging up…");
      this.#toast((await connection.hangUp()).error ?? "");
    };
    byId("extend").onclick = () => this.#send("extend", {}, true);
    this.#bindSwitch("intervene", "allow");
    this.#bindSwitch("earpiece", "on");
    this.#bindForm("note");
    this.#bindForm("say");
    for (const key of "123456789*0#") {
      byId("keys").appendChild(make("button", key)).onclick = () => this.#press(key);
    }
    for (const part of document.querySelectorAll("[data-modes]")) {
      part.toggleAttribute("hidden", !part.getAttribute("data-modes")?.includes(mode));
    }
    byId("borrowed").hidden = owner;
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

  /** @param {string} verb */
  #bindForm(verb) {
    const form = byId(verb, HTMLFormElement);
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (await this.#send(verb, { text: new FormData(form).get("text") }, true)) form.reset();
    };
  }

  /** @param {string} key */
  #press(key) {
    this.#keys += key;
    this.#toast(this.#keys);
    clearTimeout(this.#keyTimer);
    this.#keyTimer = setTimeout(() => {
      void this.#send("press", { digits: this.#keys }, true);
      this.#keys = "";
    }, KEY_GAP_MS);
  }

  /**
   * @param {string} verb
   * @param {object} [fields]
   * @param {boolean} [confirm] Whether success needs words too.
   */
  async #send(verb, fields, confirm = false) {
    const reply = await this.#connection.act(verb, fields);
    this.#toast(reply.error ?? (confirm && reply.message ? reply.message : ""));
    return reply.ok;
  }

  /** @param {string} text */
  #toast(text) {
    setText("toast", text);
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => setText("toast", ""), TOAST_LIFE_MS);
  }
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
