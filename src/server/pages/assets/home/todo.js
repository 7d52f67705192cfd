// What was promised and is not yet done, theirs and the user's.

import { make } from "../dom.js";
import { dateOf, day } from "../format.js";
import { get, post } from "./api.js";
import { prepareCall } from "./new-call.js";
import { address, attempt, download, section } from "./parts.js";

/**
 * @import { View } from "./parts.js"
 *
 * @typedef {object} Commitment
 * @property {string | number} id
 * @property {string} session_id
 * @property {string | null} with
 * @property {"you" | "them"} who
 * @property {string} text
 * @property {string | null} due
 * @property {boolean} doubtful
 * @property {boolean} overdue
 * @property {{ callee_number?: string, goal: string } | null} chase
 */

/** @returns {Promise<View>} */
export async function todo() {
  /** @type {{ commitments: Commitment[], more: boolean }} */
  const { commitments, more } = await get("memory/todo");
  const groups = {
    Due: commitments.filter(isDue),
    "Coming up": commitments.filter((it) => it.due && !isDue(it)),
    "No date": commitments.filter((it) => !it.due),
  };
  const save = attempt(async () => download("promises.ics", (await get("memory/calendar")).content));
  return {
    title: "To do",
    aside: commitments.some((it) => it.due) && make("button.plain", { onclick: save }, "Add to calendar"),
    body: [
      ...Object.entries(groups).map(([name, group]) => group.length > 0 && section(name, make("ul.list", ...group.map(commitmentRow)))),
      commitments.length === 0 && make("p.empty", "Nothing is outstanding. What anyone promises on a call appears here."),
      more && make("p.quiet", "Later ones appear as you tick these off."),
    ],
  };
}

/**
 * A row that is ticked stays where it is, so that a slip can be undone.
 * @param {Commitment} commitment
 */
export function commitmentRow(commitment) {
  const { id, session_id, who, text, due, chase } = commitment;
  const tick = make("button.tick", { role: "checkbox", "aria-checked": false, "aria-label": `Done: ${text}` });
  tick.onclick = attempt(async () => {
    const undo = tick.getAttribute("aria-checked") === "true";
    await post("memory/done", { id, undo });
    tick.setAttribute("aria-checked", `${!undo}`);
  });
  const other = commitment.with;
  const whose = who === "them" ? (other ?? "Them") : other ? `You, for ${other}` : "You";
  const date = due && make(isDue(commitment) ? "span.late" : "span", due === dateOf() ? "today" : `${commitment.overdue ? "was due" : "by"} ${day(due)}`);
  return make(
    "li.row.commitment",
    tick,
    make("a.grow", { href: address("call", { id: session_id }) }, make("span", { dir: "auto" }, text), make("small", whose, date && " · ", date, commitment.doubtful && " (unconfirmed)")),
    chase && isDue(commitment) && make("button", { onclick: () => prepareCall(chase) }, "Chase"),
  );
}

/** @param {Commitment} commitment */
function isDue({ due, overdue }) {
  return overdue || (due !== null && due <= dateOf());
}
