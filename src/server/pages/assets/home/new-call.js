// Starting a call. The goal is shown as Ghost understands it, while it can still be mended.

import { fill, make } from "../dom.js";
import { Failure, get, post } from "./api.js";
import { enterCall, form, whileTyping } from "./parts.js";

/** @import { View } from "./parts.js" */

/** @type {Record<string, { name: string, how: string, button: string }>} */
const MODES = {
  twilio: { name: "Phone", how: "Your phone rings. Press 1, and Ghost dials them.", button: "Call" },
  web: { name: "Web", how: "You send them a link, and talk in the browser.", button: "Start the web call" },
  room: { name: "Room", how: "Ghost listens to another phone, on speaker beside this one.", button: "Start listening" },
};

/**
 * It travels in the history's state, so that a number or a goal is in no address.
 * @param {{ callee_number?: string | null, goal?: string }} call
 */
export function prepareCall(call) {
  history.pushState(call, "", "#/new");
  dispatchEvent(new Event("hashchange"));
}

/** @returns {Promise<View>} */
export async function newCall() {
  const { contacts } = await get("memory/contacts");
  const names = contacts.map((/** @type {{ name: string }} */ { name }) => make("option", { value: name }));
  const to = make("input", { list: "names", autocomplete: "off", placeholder: "A contact or a number", value: history.state?.callee_number });
  const placeholder = "Cancel my membership with no fee, and ask for it in writing";
  const goal = make("textarea", { rows: 2, required: true, dir: "auto", placeholder }, history.state?.goal);
  const [how, reading] = [make("p.quiet"), make("div.reading", { "aria-live": "polite" })];
  const button = make("button.primary", { form: "new-call" });
  const choices = Object.entries(MODES).map(([value, { name }], place) =>
    make("label", make("input.unseen", { type: "radio", name: "mode", value, checked: place === 0 }), name),
  );

  const mode = () => `${new FormData(made).get("mode")}`;
  const request = () => ({
    mode: mode(),
    goal: goal.value,
    callee_number: to.value.trim() || null,
    time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  });
  const start = async () => {
    const started = await post("calls", request());
    // Going back from the call must not come to a form that would place it again.
    history.replaceState(null, "", "#/");
    enterCall(started);
  };
  const read = whileTyping(() => plan(request()), (planned) => fill(reading, ...(planned ? explain(planned) : [])));
  const update = () => {
    [how.textContent, button.textContent] = [MODES[mode()].how, MODES[mode()].button];
    to.required = mode() === "twilio";
    to.placeholder = to.required ? "A contact or a number" : "A contact, if you wish";
    read();
  };
  const made = form(
    "form.stack",
    start,
    { id: "new-call", oninput: update },
    make("div.choice", { role: "radiogroup", "aria-label": "Kind of call" }, ...choices),
    how,
    make("label", "Who", to, make("datalist", { id: "names" }, ...names)),
    make("label", "What do you want?", goal),
    reading,
  );
  update();
  return { title: "New call", back: "#/", body: [made], action: button };
}

/**
 * A number that is missing or refused does not hide how the goal was read.
 * @param {{ goal: string, callee_number: string | null }} request
 */
async function plan(request) {
  if (!request.goal.trim()) return null;
  const goalAlone = () => post("plan", { ...request, mode: "web", callee_number: null });
  if (!request.callee_number) return goalAlone();
  try {
    return await post("plan", request);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...(await goalAlone()), refusal: error.message };
  }
}

/** @param {{ understood: string[], doubts: string[], facts: string[], last_time?: string, fallback_reason?: string, refusal?: string }} planned */
function explain({ understood, doubts, facts, last_time, fallback_reason, refusal }) {
  const warnings = [refusal, fallback_reason, ...doubts].flatMap((text) => (text ? make("p.warning", text) : []));
  const advice = understood.length ? "If that is wrong, reword it above." : "Nothing in particular. Say what to get, ask or avoid, and any limit.";
  return [
    ...warnings,
    make(
      "div.card.stack",
      make("h2", "Ghost understood"),
      understood.length > 0 && make("ul.chips", ...understood.map((part) => make("li", { dir: "auto" }, part))),
      make("small", advice),
      facts.length > 0 && make("small", `On hand: ${facts.join(", ")}.`),
      last_time && make("blockquote", { dir: "auto" }, last_time),
    ),
  ];
}
