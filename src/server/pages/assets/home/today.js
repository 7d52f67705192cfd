// The first screen: what has fallen due, what is coming, and the latest calls.

import { make } from "../dom.js";
import { get, post } from "./api.js";
import { callRow, list, section } from "./parts.js";
import { commitmentRow } from "./todo.js";

/**
 * @import { View } from "./parts.js"
 * @import { Commitment } from "./todo.js"
 */

const [COMMITMENTS, CALLS] = [3, 5];
/** The gateway raises each commitment once, so it stays raised for as long as this page is open. */
const raised = new Set();

/** @returns {Promise<View>} */
export async function today() {
  // A full disk cannot mark them as raised, and they are still listed.
  const raising = post("memory/raise").catch(() => ({ commitments: [] }));
  const [fallen, todo, { calls }] = await Promise.all([raising, get("memory/todo"), get("calls", { limit: CALLS })]);
  for (const { id } of fallen.commitments) raised.add(id);
  /** @type {Commitment[]} */
  const open = todo.commitments;
  const due = open.filter(({ id }) => raised.has(id));
  const coming = open.filter(({ id }) => !raised.has(id)).slice(0, COMMITMENTS);
  const past = calls.filter((/** @type {{ state: string }} */ { state }) => !state || state === "ended");
  return {
    title: "Ghost Call",
    body: [
      due.length > 0 && section("Now due", make("ul.list.due", ...due.map(commitmentRow))),
      coming.length > 0 && section("To do", make("ul.list", ...coming.map(commitmentRow))),
      past.length > 0 && section("Recent calls", list(past.map(callRow), "")),
      calls.length === 0 && welcome(),
    ],
    action: make("a.button.primary", { href: "#/new" }, "New call"),
  };
}

function welcome() {
  return make(
    "div.door",
    make("img", { src: "call/icon.svg", alt: "", width: 72, height: 72 }),
    make("h2.verdict", "Ready when you are"),
    make("p", "Say what you want from a call. Ghost listens, speaks up when it matters, and remembers what was promised."),
  );
}
