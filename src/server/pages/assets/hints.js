// The latest hint, shown large. Earlier ones take their place among the captions.

import { byId, fill, make, setText } from "./dom.js";
import { clock } from "./format.js";

/**
 * @import { Captions } from "./captions.js"
 * @typedef {{ id: number, kind: string, text: string, t: number, at: number, warning: boolean }} Hint
 */

/** After this a hint is about a moment that has gone, and stops drawing the eye. */
const LIFE_S = 45;
/** @type {Record<string, string>} */
const HEADINGS = { scam: "Possible scam", fee: "A charge", pressure: "Pressure", vague: "A vague promise" };
const WITHDRAWN = "Ghost misread that. Ignore the last hint.";

export class Hints {
  /**
   * Those that stand.
   * @type {{ hint: Hint, entry: HTMLElement }[]}
   */
  #given = [];
  #staleAt = Infinity;
  #hasConflict = false;
  #captions;

  /** @param {Captions} captions */
  constructor(captions) {
    this.#captions = captions;
  }

  /**
   * @param {Hint} hint
   * @param {boolean} isNews
   */
  show(hint, isNews) {
    const { kind, text, t, at, warning } = hint;
    const [card, heading] = [byId("hint-card"), HEADINGS[kind]];
    const arrow = Math.max(0, text.indexOf("→"));
    fill(byId("hint"), arrow > 0 && make("span", text.slice(0, arrow)), make("strong", text.slice(arrow)));
    setText("hint-time", heading ? `${heading} · ${clock(t)}` : clock(t));
    card.dataset.tone = kind === "scam" ? "scam" : warning ? "warning" : "advice";
    card.classList.toggle("fresh", isNews);
    card.onanimationend = () => card.classList.remove("fresh");
    if (isNews) {
      setText("announcer", heading ? `${heading}: ${text}` : text);
      card.scrollIntoView({ block: "nearest" });
    }
    this.#staleAt = kind === "scam" ? Infinity : at + LIFE_S;
    this.retire();
    this.#given.push({ hint, entry: Object.assign(this.#captions.add("ghost", text, t), { hidden: true }) });
    this.#warnOfScam();
  }

  /**
   * @param {number} id
   * @param {boolean} isNews
   * @returns {boolean} Whether it was the one on the card.
   */
  withdraw(id, isNews) {
    const wrong = this.#given.find(({ hint }) => hint.id === id);
    if (!wrong) return false;
    const [{ entry, hint }, wasShown] = [wrong, !!wrong.entry.hidden];
    entry.hidden = false;
    fill(entry.children[1], "Withdrawn: ", make("s", hint.text));
    this.#given = this.#given.filter((given) => given !== wrong);
    if (wasShown) {
      delete byId("hint-card").dataset.tone;
      setText("hint-time", "");
      setText("hint", WITHDRAWN);
      if (isNews) setText("announcer", WITHDRAWN);
    }
    this.#warnOfScam();
    return wasShown;
  }

  /** Moves the latest to the captions. */
  retire() {
    this.#given.at(-1)?.entry.removeAttribute("hidden");
  }

  /**
   * A warning must not go on shouting about something that has been put right.
   * @param {{ status: string }[]} checklist
   */
  reconsider(checklist) {
    const hadConflict = this.#hasConflict;
    this.#hasConflict = checklist.some(({ status }) => status === "conflict");
    if (hadConflict && !this.#hasConflict && this.#staleAt < Infinity) this.#staleAt = -Infinity;
  }

  /** @param {number} now On the call's clock. */
  age(now) {
    byId("hint-card").classList.toggle("stale", now > this.#staleAt);
  }

  /** A later hint must not make a scam seem to be over. */
  #warnOfScam() {
    byId("scam").hidden = byId("hint-card").dataset.tone === "scam" || !this.#given.some(({ hint }) => hint.kind === "scam");
  }
}
