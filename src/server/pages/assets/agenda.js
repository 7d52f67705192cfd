// What the user wants from the call, ticked off as it is settled, and their notes.

import { byId, make, oneAtATime, toast } from "./dom.js";
import { listTerms, ticked } from "./summary.js";

/**
 * @import { Connection } from "./connection.js"
 * @import { Terms } from "./summary.js"
 * @typedef {{ label: string, kind?: string, status: "open" | "met" | "conflict" }} Want
 */

const DROP = /^drop:\s*/i;

export class Agenda {
  #connection;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    const [form, edit] = [byId("note", HTMLFormElement), byId("edit-agenda")];
    form.onsubmit = oneAtATime(async () => {
      if (await this.#note(`${new FormData(form).get("text")}`)) form.reset();
    });
    edit.onclick = () => {
      const isEditing = byId("checklist").classList.toggle("editing");
      edit.textContent = isEditing ? "Done" : "Edit";
    };
  }

  /** @param {{ checklist: Want[], terms: Terms }} progress */
  show({ checklist, terms }) {
    const item = (/** @type {Want} */ want) => {
      const onclick = oneAtATime(() => this.#note(`drop: ${want.label}`));
      return make(`li.${want.status}`, ...ticked(want, want.label), make("button", { "aria-label": `Take off: ${want.label}`, onclick }, "✕"));
    };
    byId("checklist").replaceChildren(...checklist.map(item));
    byId("edit-agenda").hidden = checklist.length === 0;
    byId("terms").replaceChildren(...listTerms(terms).map((it) => make("div", make("dt", it.label), make("dd", it.value))));
  }

  /** @param {string} text */
  addNote(text) {
    if (text) byId("notes").append(make("li", { dir: "auto" }, text.replace(DROP, "Taken off: ")));
  }

  /** @param {string} text */
  async #note(text) {
    const { ok, error = "" } = await this.#connection.act("note", { text });
    toast(error);
    return ok;
  }
}
