// The home page: pairing, then one screen at a time, named by the address's fragment.

import { byId, fill, make, showScreen, showTrouble } from "../dom.js";
import { Failure, request, Unpaired } from "./api.js";
import { pastCall } from "./call.js";
import { calls, comparison } from "./calls.js";
import { contact, contactForm, contacts } from "./contacts.js";
import { correction } from "./correct.js";
import { watchLiveCalls } from "./live.js";
import { newCall } from "./new-call.js";
import { offerPairing, pairingToken, showStranger } from "./pair.js";
import { today } from "./today.js";
import { todo } from "./todo.js";
import { you } from "./you.js";

/** @import { View } from "./parts.js" */

const RETRY_MS = 3000;
/**
 * Each screen, and the tab that it belongs to.
 * @type {Record<string, [(query: Record<string, string>) => Promise<View>, string]>}
 */
const SCREENS = {
  "": [today, ""],
  new: [newCall, ""],
  calls: [calls, "calls"],
  call: [pastCall, "calls"],
  correct: [correction, "calls"],
  compare: [comparison, "calls"],
  todo: [todo, "todo"],
  contacts: [contacts, "contacts"],
  contact: [contact, "contacts"],
  "save-contact": [contactForm, "contacts"],
  you: [you, "you"],
};

let isPaired = false;
let latestDrawing = 0;

addEventListener("hashchange", () => (isPaired && !pairingToken(location.hash) ? draw(true) : location.reload()));
addEventListener("refresh", () => draw(false));
// A page that the browser kept while a call was made still shows the form that placed it.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
// Nothing that was read while paired may stay on the screen or in memory.
addEventListener("unpaired", () => isPaired && location.replace(location.pathname));
void start();

async function start() {
  const token = pairingToken(location.hash);
  try {
    await request("POST", "pair", {});
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    showTrouble(error instanceof Unpaired ? "" : error.message);
    if (!(error instanceof Unpaired)) return void setTimeout(start, RETRY_MS);
    return token ? offerPairing(token) : showStranger();
  }
  isPaired = true;
  if (token) history.replaceState(null, "", location.pathname);
  showTrouble();
  showScreen("app-screen");
  watchLiveCalls();
  await draw(true);
}

/** @param {boolean} isNew Whether the user has just come to this screen. */
async function draw(isNew) {
  const [, name = "", query] = location.hash.match(/^#\/([^?]*)\??(.*)/) ?? [];
  const [screen, tab] = SCREENS[Object.hasOwn(SCREENS, name) ? name : ""];
  const drawing = ++latestDrawing;
  const view = await screen(Object.fromEntries(new URLSearchParams(query))).catch(failed);
  if (drawing !== latestDrawing) return;

  document.title = view.title;
  byId("title").textContent = view.title;
  Object.assign(byId("back"), { hidden: !view.back, href: view.back });
  fill(byId("aside"), view.aside);
  fill(byId("view"), ...view.body);
  fill(byId("action"), view.action);
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.getAttribute("href") === `#/${tab}` ? "page" : "false");
  }
  if (isNew) byId("main").scrollTop = 0;
  if (isNew || document.activeElement === document.body) byId("title").focus();
}

/**
 * @param {unknown} error
 * @returns {View}
 */
function failed(error) {
  if (!(error instanceof Failure)) throw error;
  const again = make("button.primary", { onclick: () => draw(true) }, "Try again");
  return { title: "Ghost Call", body: [make("p.empty", { role: "alert" }, error.message)], action: again };
}
