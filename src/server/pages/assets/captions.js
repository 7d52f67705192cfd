// What was said, in the order in which it began, with what Ghost did and missed between.

import { make } from "./dom.js";
import { clock } from "./format.js";

/** @type {Record<string, string>} */
const SPEAKERS = { you: "You", them: "Them", call: "Voice", ghost: "Ghost", gap: "Gap" };
/** Someone who has scrolled up further than this is reading, and is left there. */
const FOLLOW_WITHIN_PX = 80;

/**
 * @param {string} speaker
 * @param {string} text
 * @param {number} t
 * @returns {HTMLElement}
 */
export function caption(speaker, text, t) {
  const parts = [make("b", SPEAKERS[speaker]), make("span", { dir: "auto" }, text), make("time", clock(t))];
  return make("li", { "data-speaker": speaker, "data-t": t }, ...parts);
}

export class Captions {
  /** @type {Map<number, HTMLElement>} */
  #turns = new Map();
  /** @type {{ entry: HTMLElement, from: number, whom: string } | undefined} */
  #gap;
  #follows = true;
  #list;

  /** @param {HTMLElement} list */
  constructor(list) {
    this.#list = list;
    list.onscroll = () => (this.#follows = list.scrollHeight - list.scrollTop - list.clientHeight < FOLLOW_WITHIN_PX);
    new ResizeObserver(() => this.#follow()).observe(list);
  }

  /**
   * @param {string} speaker
   * @param {string} text
   * @param {number} t
   */
  add(speaker, text, t) {
    const entry = caption(speaker, text, t);
    let before = this.#list.lastElementChild;
    while (before && Number(before.getAttribute("data-t")) > t) before = before.previousElementSibling;
    if (before) before.after(entry);
    else this.#list.prepend(entry);
    requestAnimationFrame(() => this.#follow());
    return entry;
  }

  /** @param {{ index: number, speaker: string, text: string, t: number }} turn */
  addTurn({ index, speaker, text, t }) {
    this.#turns.set(index, this.add(speaker, text, t));
  }

  /** @param {{ index: number, text: string }} correction */
  correct({ index, text }) {
    this.#turns.get(index)?.children[1].replaceChildren(text);
  }

  /** @param {{ you: boolean, them: boolean, cause?: string, t: number }} hearing */
  markGap({ you, them, cause, t }) {
    const whom = you ? "them" : them ? "you" : "the call";
    if (this.#gap && !cause) {
      const { entry, from, whom } = this.#gap;
      entry.children[1].textContent = `Ghost did not hear ${whom} from ${clock(from)} to ${clock(t)}.`;
      this.#gap = undefined;
    } else if (this.#gap) {
      if (whom !== this.#gap.whom) this.#gap.whom = "the call";
    } else if (cause) {
      this.#gap = { entry: this.add("gap", `Ghost stopped hearing ${whom}.`, t), from: t, whom };
    }
  }

  #follow() {
    if (this.#follows) this.#list.scrollTop = this.#list.scrollHeight;
  }
}
