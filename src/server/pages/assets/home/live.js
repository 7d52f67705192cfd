// Calls that are ringing or going on, above every screen. It polls, as a quick tunnel holds back a stream.

import { byId, make, setText, showTrouble, toast } from "../dom.js";
import { STATES } from "../format.js";
import { get, post, Unreachable } from "./api.js";
import { attempt, enterCall, form, refresh, whom } from "./parts.js";

/** @import { PastCall } from "./parts.js" */

/** A caller waits for about half a minute. */
const POLL_MS = 2000;
const NEWEST = 10;

export function watchLiveCalls() {
  /** @type {Map<string, HTMLElement>} */
  const cards = new Map();
  /** @type {string | undefined} */
  let listed;

  const look = async () => {
    /** @type {{ calls: PastCall[] }} */
    const { calls } = await get("calls", { limit: NEWEST });
    const live = calls.filter(({ state }) => state && state !== "ended");
    for (const [id, card] of cards) {
      if (!live.some((call) => call.session_id === id) && cards.delete(id)) card.remove();
    }
    for (const call of live) {
      const card = cards.get(call.session_id) ?? arrive(call);
      cards.set(call.session_id, card);
      card.children[0].textContent = call.incoming && call.state !== "live" ? "Incoming call" : STATES[call.state ?? ""];
    }
    // Only the first screen is drawn again unasked, because the others may hold typing.
    const now = calls.map((call) => call.session_id + call.outcome).join();
    if (listed !== undefined && listed !== now && ["", "#/"].includes(location.hash)) refresh();
    listed = now;
  };
  const poll = async () => {
    try {
      if (!document.hidden) await look();
      showTrouble();
    } catch (error) {
      if (error instanceof Unreachable) showTrouble("Ghost cannot be reached. Trying again…");
    }
    setTimeout(poll, POLL_MS);
  };
  void poll();
}

/** @param {string} id */
export async function returnTo(id) {
  enterCall(await post(`calls/${id}/link`));
}

/**
 * @param {PastCall} call
 * @returns {HTMLElement}
 */
function arrive(call) {
  const goal = make("p", { dir: "auto" }, call.incoming && call.state !== "live" ? "Answer your phone, then press 1." : call.goal);
  const open = make("button", { onclick: attempt(() => returnTo(call.session_id)) }, call.incoming ? "Follow the call" : "Return to the call");
  const setGoal = async (/** @type {Record<string, string>} */ { text }) => {
    await post(`calls/${call.session_id}/note`, { text });
    goal.textContent = text;
    goalForm.reset();
    toast("Ghost has your goal.");
  };
  const box = make("input", { name: "text", required: true, autocomplete: "off", "aria-label": "Your goal for this call", placeholder: "What do you want?" });
  const goalForm = form("form.inline", setGoal, box, make("button", "Set goal"));
  const card = make("div.live", make("h2"), make("p.whom", { dir: "auto" }, whom(call)), goal, call.incoming && goalForm, open);
  byId("live").append(card);
  if (call.incoming) {
    setText("announcer", `Incoming call from ${whom(call)}`);
    card.scrollIntoView({ block: "nearest" });
  }
  return card;
}
