// Things that the user is asked for on calls, typed once.

import { make } from "../dom.js";
import { post } from "./api.js";
import { attempt, field, form, refresh } from "./parts.js";

/** @typedef {{ label: string, value: string, contact: string | null }} Fact */

/**
 * @param {Fact[]} facts
 * @param {string | null} contact Whom they are for, if not for everyone.
 */
export function factList(facts, contact) {
  const row = (/** @type {Fact} */ { label, value }) => {
    const onclick = attempt(() => post("memory/remove_fact", { label, contact }).then(refresh));
    const words = make("span.grow", make("small", label), make("span", { dir: "auto" }, value));
    return make("li.row", words, make("button.plain.harmful", { onclick, "aria-label": `Remove ${label}` }, "Remove"));
  };
  const adding = form(
    "form.stack",
    (values) => post("memory/save_fact", { ...values, contact }).then(refresh),
    field("What it is", { name: "label", required: true, placeholder: contact ? "account number" : "address" }),
    field("What to say", { name: "value", required: true }),
    make("small", "Ghost shows it when they ask. It refuses passwords and card numbers."),
    make("button.primary", "Save fact"),
  );
  const own = facts.filter((fact) => !fact.contact === !contact);
  return make("ul.list", ...own.map(row), make("li", make("details", make("summary", "Add a fact"), adding)));
}
