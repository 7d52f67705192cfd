// Past calls: finding them, and putting several side by side.

import { fill, make } from "../dom.js";
import { local, when } from "../format.js";
import { get } from "./api.js";
import { address, attempt, callLine, callRow, list, whileTyping } from "./parts.js";

/** @import { PastCall, View } from "./parts.js" */

const PAGE = 30;

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function calls({ search = "", choose = "" }) {
  const box = make("input", { type: "search", value: search, maxlength: 500, "aria-label": "Search calls", placeholder: "Search names, words and numbers" });
  const [results, count] = [make("div.stack"), make("p.unseen", { role: "status" })];
  /** @type {Set<string>} */
  const chosen = new Set();
  const compare = make("button.primary", { onclick: () => location.assign(address("compare", { calls: [...chosen].join() })) });
  const countChosen = () => Object.assign(compare, { disabled: chosen.size < 2, textContent: chosen.size < 2 ? "Choose two or more" : `Compare ${chosen.size} calls` });
  const choice = (/** @type {PastCall} */ call) => {
    const onchange = () => {
      if (!chosen.delete(call.session_id)) chosen.add(call.session_id);
      countChosen();
    };
    return make("li", make("label.row", make("input.tick", { type: "checkbox", checked: chosen.has(call.session_id), onchange }), callLine(call)));
  };

  let limit = PAGE;
  const find = () => get("calls", { search: box.value, limit });
  const showMore = attempt(async () => {
    limit += PAGE;
    show(await find());
  });
  const show = (/** @type {{ calls: PastCall[], more: boolean }} */ { calls, more }) => {
    const nothing = box.value.trim() ? "No call mentions that." : "Your calls will be kept here.";
    fill(results, list(calls.map(choose ? choice : callRow), nothing), more && make("button", { onclick: showMore }, "Show more"));
    count.textContent = calls.length ? `Calls listed: ${calls.length}` : nothing;
    // So that coming back from a call finds the same search.
    if (box.isConnected) history.replaceState(null, "", address("calls", { search: box.value, choose }));
  };
  box.oninput = whileTyping(find, show);
  show(await find());
  countChosen();
  const onclick = () => location.assign(address("calls", { search: box.value, choose: choose ? "" : "yes" }));
  return { title: "Calls", aside: make("button.plain", { onclick }, choose ? "Cancel" : "Compare"), body: [box, count, results], action: choose && compare };
}

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function comparison(query) {
  /** @type {{ calls: { session_id: string, with: string | null, started_at: string }[], rows: { label: string, cells: (string | null)[] }[] }} */
  const { calls, rows } = await get("memory/compare", { calls: query.calls ?? "" });
  const heads = calls.map((call, place) => {
    const name = make("a", { href: address("call", { id: call.session_id }), dir: "auto" }, call.with ?? `Call ${place + 1}`);
    return make("th", { scope: "col" }, name, make("small", when(call.started_at)));
  });
  // A label has a line of its own, which leaves the whole width to the calls.
  const groups = rows.map(({ label, cells }) =>
    make(
      "tbody",
      make("tr", make("th", { scope: "rowgroup", colspan: calls.length }, make("span", label))),
      make("tr", ...cells.map((cell) => (cell === null ? make("td.absent", "Not said") : make("td", { dir: "auto" }, local(cell))))),
    ),
  );
  const table = make("div.card.table", { tabindex: 0, role: "region", "aria-label": "Calls side by side" }, make("table", make("thead", make("tr", ...heads)), ...groups));
  return { title: "Side by side", back: "#/calls", body: [table] };
}
