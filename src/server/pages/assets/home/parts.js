// What several screens are made of.

import { make, oneAtATime, toast } from "../dom.js";
import { MODES, STATES, VERDICTS, when } from "../format.js";
import { sentence } from "../summary.js";
import { Failure } from "./api.js";

/**
 * @import { Child } from "../dom.js"
 *
 * @typedef {object} View A screen.
 * @property {string} title
 * @property {Child[]} body
 * @property {string} [back] Where the arrow leads.
 * @property {Child} [aside] Beside the title.
 * @property {Child} [action] The main thing to do, within a thumb's reach.
 *
 * @typedef {object} PastCall
 * @property {string} session_id
 * @property {string} started_at
 * @property {boolean} incoming
 * @property {string | null} mode
 * @property {string | null} state
 * @property {string | null} goal
 * @property {string | null} callee_label
 * @property {string | null} outcome
 * @property {string | null} agreed
 */

/** Draws the screen again from what the gateway now holds. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/**
 * @param {string} screen
 * @param {Record<string, string>} query
 */
export function address(screen, query) {
  return `#/${screen}?${new URLSearchParams(query)}`;
}

/**
 * A handler that a double tap runs once, and that shows why it failed.
 * @param {(event: any) => unknown} work
 * @param {(text: string) => void} [show]
 */
export function attempt(work, show = toast) {
  return oneAtATime(async (event) => {
    try {
      await work(event);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      show(error.message);
    }
  });
}

/**
 * @param {string} tag
 * @param {(values: Record<string, string>) => unknown} submit
 * @param {...(Child | Record<string, unknown>)} parts
 * @returns {HTMLFormElement}
 */
export function form(tag, submit, ...parts) {
  const problem = make("p.error", { role: "alert" });
  const made = make(tag, ...parts, problem);
  const send = () => {
    problem.textContent = "";
    return submit(Object.fromEntries([...new FormData(made)].map(([name, value]) => [name, `${value}`.trim()])));
  };
  made.onsubmit = attempt(send, (text) => {
    problem.textContent = text;
    problem.scrollIntoView({ block: "nearest" });
  });
  return made;
}

/**
 * @param {string} label
 * @param {Record<string, unknown>} attributes
 */
export function field(label, attributes) {
  return make("label", label, make("input", { autocomplete: "off", ...attributes }));
}

/**
 * Runs `work` once typing has paused, and shows its result unless a later one is on its way.
 * @template T
 * @param {() => Promise<T>} work
 * @param {(result: T) => void} show
 */
export function whileTyping(work, show) {
  const PAUSE_MS = 250;
  let latest = 0;
  return () => {
    clearTimeout(latest);
    const timer = (latest = setTimeout(async () => {
      try {
        const result = await work();
        if (timer === latest) show(result);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        toast(error.message);
      }
    }, PAUSE_MS));
  };
}

/**
 * @param {string} heading
 * @param {...Child} body
 */
export function section(heading, ...body) {
  return make("section", make("h2", heading), ...body);
}

/**
 * @param {HTMLElement[]} rows
 * @param {string} otherwise
 */
export function list(rows, otherwise) {
  return rows.length ? make("ul.list", ...rows) : make("p.empty", otherwise);
}

/** @param {{ callee_label: string | null, mode: string | null }} call */
export function whom({ callee_label, mode }) {
  return callee_label ?? MODES[mode ?? ""] ?? "A damaged record";
}

/** @param {PastCall} call */
export function callLine(call) {
  const { outcome, agreed, state } = call;
  return make(
    "span.grow",
    make("span.row", make("b.grow", { dir: "auto" }, whom(call)), make(`span.tag.${outcome}`, VERDICTS[outcome ?? ""] ?? STATES[state ?? "ended"])),
    make("span.brief", { dir: "auto" }, outcome === "agreed" && agreed ? sentence({ outcome, agreed }) : call.goal),
    make("small", when(call.started_at), call.incoming && " · they called"),
  );
}

/** @param {PastCall} call */
export function callRow(call) {
  return make("li", make("a.row", { href: address("call", { id: call.session_id }) }, callLine(call)));
}

/**
 * @param {string} name
 * @param {string} content
 */
export function download(name, content) {
  const type = name.endsWith(".ics") ? "text/calendar" : "application/octet-stream";
  const href = URL.createObjectURL(new Blob([content], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Goes to a call's page. The link's own address may be one that this device cannot reach.
 * @param {{ links: { you: string } }} answer
 */
export function enterCall({ links }) {
  location.assign(`call?join${new URL(links.you).hash}`);
}
