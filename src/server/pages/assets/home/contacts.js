// The people and firms that the user calls, and what has passed with each.

import { fill, make, toast } from "../dom.js";
import { Failure, get, post } from "./api.js";
import { factList } from "./facts.js";
import { prepareCall } from "./new-call.js";
import { address, attempt, callRow, field, form, list, section, whileTyping } from "./parts.js";
import { commitmentRow } from "./todo.js";

/**
 * @import { View } from "./parts.js"
 * @typedef {{ name: string, number: string, email: string | null, allowed: boolean }} Contact
 */

const MAX_IMPORT_MB = 32;
/** More than anyone scrolls through; a search finds the rest. */
const MAX_LISTED = 200;

/** @returns {Promise<View>} */
export async function contacts() {
  const box = make("input", { type: "search", "aria-label": "Search contacts", placeholder: "Search contacts" });
  const [results, report] = [make("div.stack"), make("div", { role: "status" })];
  const find = () => get("memory/contacts", { search: box.value });
  const show = (/** @type {{ contacts: Contact[] }} */ { contacts }) => {
    const nothing = box.value.trim() ? "Nobody by that name." : "Save someone, and Ghost keeps their calls and promises together.";
    fill(results, list(contacts.slice(0, MAX_LISTED).map(contactRow), nothing), contacts.length > MAX_LISTED && make("p.quiet", "Search to find the rest."));
  };
  box.oninput = whileTyping(find, show);
  show(await find());

  const picker = make("input", { type: "file", accept: ".vcf,.vcard,.csv,.tsv,.txt", hidden: true });
  const importFile = async () => {
    const [file] = picker.files;
    picker.value = "";
    if (!file) return;
    const { imported, skipped } = await post("memory/import_contacts", { text: await readText(file) });
    const reasons = make("ul.bullets", ...skipped.map((/** @type {string} */ why) => make("li", why)));
    const told = `Imported: ${imported}. Skipped: ${skipped.length}.`;
    fill(report, skipped.length ? make("details.card", make("summary", told), reasons) : make("p.card", told));
    show(await find());
  };
  picker.onchange = attempt(importFile, (why) => fill(report, make("p.warning", why)));
  return {
    title: "Contacts",
    aside: make("button.plain", { onclick: () => picker.click(), "aria-label": "Import a vCard or CSV file" }, "Import"),
    body: [box, picker, report, results],
    action: make("a.button.primary", { href: "#/save-contact" }, "Add a contact"),
  };
}

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function contact({ name = "" }) {
  const { contact, facts, calls, commitments } = await get("memory/contact", { name });
  const removeIt = attempt(async () => {
    if (!confirm(`Remove ${contact.name} and the facts saved for them? Their calls stay.`)) return;
    await post("memory/remove_contact", { name: contact.name });
    location.replace("#/contacts");
  });
  const standing = contact.allowed ? "Ghost may dial this number." : "Ghost may not dial this number yet. Allow it under Edit.";
  return {
    title: contact.name,
    back: "#/contacts",
    aside: make("a.button.plain", { href: address("save-contact", { name: contact.name }) }, "Edit"),
    body: [
      make("div.card", make("p", make("b", contact.number)), contact.email && make("p", contact.email), make("small", standing)),
      commitments.length > 0 && section("Promised", make("ul.list", ...commitments.map(commitmentRow))),
      section("Calls", list(calls.map(callRow), "No calls yet.")),
      section("Facts for them", factList(facts, contact.name)),
      make("button.plain.harmful", { onclick: removeIt }, "Remove this contact"),
    ],
    action: make("button.primary", { onclick: () => prepareCall({ callee_number: contact.name }) }, "New call"),
  };
}

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function contactForm({ name }) {
  /** @type {Contact | undefined} */
  const known = name ? (await get("memory/contact", { name })).contact : undefined;
  /** @param {Record<string, string>} values */
  const save = async ({ name, number, email, allow }) => {
    const { contacts = [] } = known ? {} : await get("memory/contacts", { search: name });
    const taken = contacts.find((/** @type {Contact} */ it) => !it.name.localeCompare(name, undefined, { sensitivity: "base" }));
    if (taken && !confirm(`${taken.name} is saved as ${taken.number}. Replace that number?`)) return;
    await post("memory/save_contact", { name, number: number || null, email: known ? email : email || null, allow: !!allow });
    location.replace(address("contact", { name }));
    toast("Saved.");
  };
  const allow = make("input", { type: "checkbox", role: "switch", name: "allow" });
  const made = form(
    "form.stack",
    save,
    { id: "contact" },
    field("Name", { name: "name", required: true, value: known?.name, readonly: !!known }),
    field("Phone number", { name: "number", type: "tel", required: !known, placeholder: known?.number }),
    field("Email, for follow-ups", { name: "email", type: "email", value: known?.email }),
    !known?.allowed && make("label.card.setting", make("span", "Let Ghost dial it", make("small", "Saving alone does not allow that.")), allow),
  );
  const back = name ? address("contact", { name }) : "#/contacts";
  return { title: known ? "Edit contact" : "New contact", back, body: [made], action: make("button.primary", { form: "contact" }, "Save") };
}

/** @param {Contact} contact */
function contactRow({ name, number }) {
  const initial = make("span.initial", { "aria-hidden": true }, [...name][0].toUpperCase());
  return make("li", make("a.row", { href: address("contact", { name }) }, initial, make("span.grow", make("b", { dir: "auto" }, name), make("small", number))));
}

/**
 * Spreadsheets also save UTF-16.
 * @param {File} file
 */
async function readText(file) {
  if (file.size > MAX_IMPORT_MB * 1e6) throw new Failure(`That file is over ${MAX_IMPORT_MB} MB. Export the contacts without their photos.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Failure("That file is not UTF-8 text. In your spreadsheet, save it as CSV UTF-8.");
  }
}
