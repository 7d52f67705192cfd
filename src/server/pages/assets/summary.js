// How the page ends: what the call came to, with the words behind each figure.

import { byId, clock, make, setText } from "./dom.js";

/**
 * @import { Connection, Invitation } from "./connection.js"
 *
 * @typedef {Record<string, string | number | null>} Terms
 * @typedef {{ quote: string, speaker: "you" | "them" | "call", t: number }} Evidence
 *
 * @typedef {object} Summary
 * @property {keyof typeof VERDICTS} outcome
 * @property {string} agreed
 * @property {Terms} terms
 * @property {Record<string, Evidence | undefined>} evidence
 * @property {string[]} open_questions
 * @property {string[]} action_items
 * @property {{ from_s: number, to_s: number, reason: string }[]} gaps
 * @property {string | null} follow_up_sms
 */

const VERDICTS = { agreed: "Agreed", partial: "Partly agreed", not_agreed: "Not agreed", unclear: "Unclear" };
const SPEAKERS = { you: "You", them: "They", call: "Someone" };
const LABELS = {
  amount: "Amount",
  date: "Date",
  time: "Time",
  party_size: "People",
  reference: "Reference",
  contact: "Contact",
};

/**
 * The terms that have been stated, as a person would write them.
 * @param {Terms} terms
 */
export function listTerms(terms) {
  const stated = Object.entries(LABELS).filter(([name]) => terms[name] !== null);
  return stated.map(([name, label]) => ({ name, label, value: format(name, terms) }));
}

/** @param {string} message */
export function showEnding(message) {
  byId("call").classList.add("ended");
  byId("summary").hidden = false;
  setText("ending", message);
}

/**
 * @param {Summary} summary
 * @param {Connection} connection
 * @param {Invitation} invitation
 */
export function showSummary(summary, connection, { can_text, owner }) {
  setText("verdict", VERDICTS[summary.outcome]);
  byId("verdict").className = summary.outcome;
  setText("agreed", summary.agreed.replace(`${VERDICTS[summary.outcome]}: `, ""));
  const figures = listTerms(summary.terms).map((term) => figure(term, summary.evidence[term.name]));
  byId("figures").replaceChildren(...figures);
  const gaps = summary.gaps.map((gap) => `${clock(gap.from_s)} to ${clock(gap.to_s)}: ${gap.reason}`);
  byId("loose-ends").replaceChildren(
    ...list("Still open", summary.open_questions),
    ...list("To do", summary.action_items),
    ...list("Not heard", gaps),
  );
  offerFollowUp(summary.follow_up_sms, can_text && owner ? connection : undefined);
  byId("summary").focus();
}

/**
 * @param {string} name
 * @param {Terms} terms
 */
function format(name, terms) {
  const value = terms[name];
  if (name === "amount" && typeof value === "number" && typeof terms.currency === "string") {
    const minimumFractionDigits = Number.isInteger(value) ? 0 : 2;
    const style = { currency: terms.currency, minimumFractionDigits, maximumFractionDigits: 4 };
    return value.toLocaleString(undefined, { style: "currency", ...style });
  }
  if (name === "date" && /^\d{4}-\d\d-\d\d$/.test(`${value}`)) {
    const day = new Date(`${value}T12:00`);
    const year = day.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    return day.toLocaleDateString(undefined, { weekday: "short", day: "numeric", month: "short", year });
  }
  return `${value}`;
}

/**
 * @param {{ label: string, value: string }} term
 * @param {Evidence} [evidence]
 */
function figure({ label, value }, evidence) {
  const line = [make("span", label), make("b", value)];
  if (!evidence) return make("p", ...line);
  const source = make("small", `${SPEAKERS[evidence.speaker]} said this at ${clock(evidence.t)}`);
  const quote = evidence.quote ? `“${evidence.quote}”` : "The words were not stored.";
  return make("details", make("summary", ...line), make("blockquote", quote, source));
}

/**
 * @param {string} heading
 * @param {string[]} items
 */
function list(heading, items) {
  return items.length ? [make("h3", heading), make("ul", ...items.map((item) => make("li", item)))] : [];
}

/**
 * @param {string | null} draft
 * @param {Connection} [sender] If this page may text them.
 */
function offerFollowUp(draft, sender) {
  const [box, send] = [byId("draft", HTMLTextAreaElement), byId("send-sms", HTMLButtonElement)];
  byId("follow-up").hidden = !draft && !sender;
  box.textContent = draft;
  byId("copy").onclick = async () => {
    box.select();
    try {
      await navigator.clipboard.writeText(box.value);
      setText("sms-status", "Copied.");
    } catch {
      setText("sms-status", "This browser does not let the page copy. The text is selected for you.");
    }
  };
  if (!sender) return;
  send.hidden = false;
  send.onclick = async () => {
    send.disabled = true;
    const reply = await sender.act("sms", { text: box.value });
    setText("sms-status", reply.message ?? reply.error ?? "");
    send.disabled = reply.ok;
  };
}
