// Mending a summary. Only what was changed is sent, and the gateway keeps the original.

import { make, toast } from "../dom.js";
import { VERDICTS } from "../format.js";
import { TERMS } from "../summary.js";
import { get, post } from "./api.js";
import { address, field, form, section } from "./parts.js";

/**
 * @import { Commitment, Summary } from "../summary.js"
 * @import { View } from "./parts.js"
 */

const { amount, ...LATER_TERMS } = TERMS;
const FIELDS = { amount, currency: "Currency", ...LATER_TERMS, contact: "Who you spoke to" };
/** @type {Record<string, object>} */
const INPUTS = { amount: { inputmode: "decimal" }, currency: { placeholder: "USD" }, date: { type: "date" }, time: { type: "time" }, party_size: { inputmode: "numeric" } };
/** @type {Omit<Commitment, "quote">} */
const UNWRITTEN = { who: "them", text: "", due: null };

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function correction({ id }) {
  /** @type {{ summary: Summary }} */
  const { summary } = await get(`calls/${encodeURIComponent(id)}/summary`);
  const back = address("call", { id });
  const promises = [...(summary.commitments ?? []), UNWRITTEN];
  const terms = Object.entries(FIELDS).map(([name, label]) => field(label, { name, value: summary.terms[name], ...INPUTS[name] }));
  const doubtful = Object.entries(FIELDS).filter(([name]) => summary.doubtful?.includes(name));
  const checks = doubtful.map(([name, label]) => ({ name, label, box: make("input.tick", { type: "checkbox" }) }));

  /** @param {Record<string, string>} values */
  const save = async (values) => {
    const isConfirmed = (/** @type {string} */ what) => values[what] && checks.some(({ name, box }) => name === what && box.isConnected && box.matches(":checked"));
    const textOf = (/** @type {string} */ what) => values[what.replace(/^(due|who) /, "commitment ")];
    const changed = Object.keys(values).filter((what) => (values[what] !== stored[what] || isConfirmed(what)) && (textOf(what) || !/^(due|who) /.test(what)));
    // Dropping a promise renumbers those after it, so those go last, from the end.
    const dropped = changed.filter((what) => what.startsWith("commitment") && !values[what]);
    for (const what of [...changed.filter((what) => !dropped.includes(what)), ...dropped.reverse()]) {
      await post("memory/correct", { call: id, what, value: values[what] || "none" }).catch((error) => {
        if (what !== changed[0]) error.message += " The changes above that one were saved.";
        throw error;
      });
      stored[what] = values[what];
      checks.find(({ name }) => name === what)?.box.closest("label")?.replaceChildren();
    }
    location.replace(back);
    toast(changed.length ? "Corrected." : "Nothing was changed.");
  };
  const made = form(
    "form.stack",
    save,
    { id: "correct" },
    make("p.quiet", "What Ghost heard is kept. The follow-up, exports and later calls use your correction."),
    make("div.card.stack", select("Outcome", "outcome", VERDICTS, summary.outcome), make("div.pairs", ...terms), ...checks.map(({ label, box }) => make("label.row", box, `${label} is right as Ghost heard it`))),
    section("Promises", make("div.stack", ...promises.map((promise, place) => promiseFields(promise, place + 1)))),
  );
  const stored = Object.fromEntries([...new FormData(made)].map(([name, value]) => [name, `${value}`.trim()]));
  return { title: "Correct the summary", back, body: [made], action: make("button.primary", { form: "correct" }, "Save") };
}

/**
 * @param {typeof UNWRITTEN} promise
 * @param {number} number
 */
function promiseFields({ who, text, due }, number) {
  return make(
    "div.card.stack",
    field(text ? `Promise ${number} (clear it to drop it)` : "A promise that Ghost missed", { name: `commitment ${number}`, value: text }),
    make("div.pairs", select("Whose", `who ${number}`, { them: "Theirs", you: "Yours" }, who), field("Due", { name: `due ${number}`, type: "date", value: due })),
  );
}

/**
 * @param {string} label
 * @param {string} name
 * @param {Record<string, string>} options
 * @param {string} chosen
 */
function select(label, name, options, chosen) {
  const choices = Object.entries(options).map(([value, words]) => make("option", { value, selected: value === chosen }, words));
  return make("label", label, make("select", { name }, ...choices));
}
