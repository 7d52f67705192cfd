// What a call came to, with the words behind each part of it.

import { make } from "./dom.js";
import { clock, day, local, money, VERDICTS } from "./format.js";

/**
 * @import { Child } from "./dom.js"
 *
 * @typedef {Record<string, any>} Terms
 * @typedef {{ quote: string, speaker: "you" | "them" | "call", t: number }} Evidence
 * @typedef {{ kind: string, text: string, status: string, quote: string | null }} AgendaItem
 * @typedef {{ label: string, amount: number, currency: string | null, per: string | null, status: string, doubtful?: boolean, quote: string }} Figure
 * @typedef {{ who: "you" | "them", text: string, due: string | null, doubtful?: boolean, quote: string }} Commitment
 *
 * @typedef {object} Summary
 * @property {string} outcome
 * @property {string} agreed
 * @property {Terms} terms
 * @property {Record<string, Evidence | undefined>} evidence
 * @property {string[]} [doubtful]
 * @property {AgendaItem[]} [agenda]
 * @property {Figure[]} [figures]
 * @property {Commitment[]} [commitments]
 * @property {string[]} [cautions]
 * @property {string[]} open_questions
 * @property {string[]} action_items
 * @property {{ from_s: number, to_s: number, reason: string }[]} gaps
 * @property {string | null} follow_up_sms
 * @property {number} duration_s
 */

const SPEAKERS = { you: "You", them: "They", call: "Someone" };
export const TERMS = { amount: "Amount", date: "Date", time: "Time", party_size: "People", reference: "Reference", contact: "Contact" };
/** @type {Record<string, string>} */
const KINDS = { ask: "Ask", avoid: "Avoid" };
/** @type {Record<string, [string, string]>} */
const MARKS = { open: ["", "Open"], met: ["✓", "Settled"], conflict: ["!", "Not as you want"], refused: ["✕", "Refused"], broken: ["!", "Not as you want"] };
/** @type {Record<string, string>} */
const STANDINGS = { agreed: "Agreed", offered: "Offered", declined: "Turned down", mentioned: "Mentioned" };

/** @param {Summary} summary */
export function summaryParts(summary) {
  const { outcome, evidence, doubtful = [], agenda = [], figures = [], commitments = [], cautions = [] } = summary;
  const lastWords = [evidence.you_said, evidence.they_said].flatMap((it) => (it?.quote ? it : []));
  const terms = listTerms(summary.terms).map(({ name, label, value }) => receipt([make("span.name", label), make("b", marked(value, doubtful.includes(name)))], evidence[name]));
  const gaps = summary.gaps.map((gap) => `${clock(gap.from_s)} to ${clock(gap.to_s)}: ${gap.reason}`);
  return [
    ...cautions.map((caution) => make("p.caution", make("b", "Take care"), caution)),
    make(`h2.verdict.${outcome}`, VERDICTS[outcome]),
    make("p.agreed", { dir: "auto" }, sentence(summary)),
    ...lastWords.sort((a, b) => a.t - b.t).map(quotation),
    make("div.receipts", ...terms),
    ...group("Your agenda", agenda.map(answer)),
    ...group("Money", figures.map(figure)),
    ...group("Promises", commitments.map(commitment)),
    ...list("Still open", summary.open_questions),
    ...list("To do", summary.action_items),
    ...list("Not heard", gaps),
  ];
}

/**
 * The outcome's sentence, less the verdict that stands above it.
 * @param {{ outcome: string, agreed: string }} summary
 */
export function sentence({ outcome, agreed }) {
  return agreed.replace(new RegExp(`^${VERDICTS[outcome]}: (.)`, "u"), (_, first) => first.toUpperCase());
}

/**
 * The terms that have been stated, as a person would write them.
 * @param {Terms} terms
 */
export function listTerms(terms) {
  const write = (/** @type {string} */ name) => (name === "amount" ? money({ amount: terms.amount, currency: terms.currency }) : `${terms[name]}`);
  const stated = Object.entries(TERMS).filter(([name]) => (terms[name] ?? null) !== null);
  return stated.map(([name, label]) => ({ name, label, value: name === "date" || name === "time" ? local(write(name)) : write(name) }));
}

/**
 * An item of the agenda: its tick, and its words.
 * @param {{ kind?: string, status: string }} item
 * @param {string} text
 */
export function ticked({ kind = "get", status }, text) {
  const [sign, meaning] = MARKS[status];
  const isSaid = !KINDS[kind] || new RegExp(`^(${kind}|no|not|don't|never|without)\\b`, "i").test(text);
  return [
    make(`i.mark.${status}`, { role: "img", "aria-label": `${meaning}:` }, sign),
    make("span", { dir: "auto" }, !isSaid && make("em", `${KINDS[kind]}: `), text),
  ];
}

/** @param {AgendaItem} item */
function answer(item) {
  return make("div", make("p", ...ticked(item, item.text)), item.quote && quotation({ quote: item.quote }));
}

/** @param {Figure} figure */
function figure({ label, status, doubtful, quote, ...sum }) {
  return receipt([make("span.grow", label, make("small", STANDINGS[status])), make(`b.${status}`, marked(money(sum), doubtful))], quote ? { quote } : undefined);
}

/** @param {Commitment} commitment */
function commitment({ who, text, due, doubtful, quote }) {
  const terms = `${who === "you" ? "You" : "Them"} · ${due ? marked(`by ${day(due)}`, doubtful) : "no date"}`;
  return receipt([make("span.grow", text, make("small", terms))], quote ? { quote } : undefined);
}

/**
 * @param {string} value
 * @param {boolean} [isDoubtful]
 */
function marked(value, isDoubtful) {
  return isDoubtful ? `${value} (unconfirmed)` : value;
}

/**
 * A line that opens on the words that it came from.
 * @param {Child[]} line
 * @param {Partial<Evidence>} [evidence]
 */
function receipt(line, evidence) {
  return evidence ? make("details", make("summary", ...line), quotation(evidence)) : make("div", make("p", ...line));
}

/** @param {Partial<Evidence>} evidence */
function quotation({ quote, speaker, t = 0 }) {
  const source = speaker && make("small", `${SPEAKERS[speaker]} said this at ${clock(t)}`);
  return make("blockquote", { dir: "auto" }, quote ? `“${quote}”` : "The words were not stored.", source);
}

/**
 * @param {string} heading
 * @param {HTMLElement[]} rows
 */
function group(heading, rows) {
  return rows.length ? [make("h3", heading), make("div.receipts", ...rows)] : [];
}

/**
 * @param {string} heading
 * @param {string[]} items
 */
function list(heading, items) {
  return items.length ? [make("h3", heading), make("ul.bullets", ...items.map((item) => make("li", item)))] : [];
}
