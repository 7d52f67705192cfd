// The user's screen: a projection of the call's events, the same after a reload as before it.

import { Controls } from "./controls.js";
import { byId, clock, make, setText, showScreen } from "./dom.js";
import { listTerms, showEnding, showSummary } from "./summary.js";

/** @import { Connection, Invitation } from "./connection.js" */
/** @typedef {{ label: string, status: "open" | "met" | "conflict" }} Want */

/** After this a hint is about a moment that has gone, and stops drawing the eye. */
const HINT_LIFE_S = 45;
const NOTICE_LIFE_MS = 20_000;
/** @type {Record<string, string>} */
const WORDS = {
  twilio: "Phone call",
  web: "Web call",
  room: "Room call",
  ringing_you: "Ringing you",
  ringing_them: "Ringing them",
  waiting: "Waiting for them",
  ended: "Ended",
  person: "Live",
  menu: "In a menu",
  hold: "On hold",
  voicemail: "Voicemail",
  you: "You",
  them: "Them",
  call: "Call",
  ghost: "Ghost",
};
const PAUSED = "Paused. They still hear you";
const MARKS = { open: ["", "Open:"], met: ["✓", "Met:"], conflict: ["!", "In conflict:"] };

export class Copilot {
  #state = "waiting";
  #party = "person";
  /** @type {{ you: boolean, them: boolean, cause?: string }} */
  #hearing = { you: true, them: true };
  #noticeKind = "";
  /** On the gateway's clock, which is `#skew` seconds ahead of the page's. */
  #connectedAt = NaN;
  #skew = 0;
  #hintAt = Infinity;
  #hasConflict = false;
  /** @type {Map<number, Element>} */
  #turns = new Map();
  /**
   * The captions' entries for the hint and the notice that are shown large instead.
   * @type {{ hint?: HTMLElement, notice?: HTMLElement }}
   */
  #featured = {};
  #noticeTimer = 0;
  #followsCaptions = true;
  #connection;
  #invitation;
  #controls;
  #finish;

  /**
   * @param {Connection} connection
   * @param {Invitation} invitation
   * @param {() => void} finish Called when the call ends.
   */
  constructor(connection, invitation, finish) {
    showScreen("you-screen");
    this.#connection = connection;
    this.#invitation = invitation;
    this.#finish = finish;
    this.#controls = new Controls(connection, invitation);
    const captions = byId("captions");
    captions.onscroll = () => {
      this.#followsCaptions = captions.scrollHeight - captions.scrollTop - captions.clientHeight < 80;
    };
    new ResizeObserver(() => this.#followCaptions()).observe(captions);
    setInterval(() => this.#tick(), 500);
  }

  /** @param {any} event One of the call's events, as the control API gives them, or its clock. */
  show(event) {
    const isNews = "seq" in event && this.#connection.isNews(event.seq);
    switch (event.type) {
      case "clock":
        this.#skew = event.at - performance.now() / 1000;
        break;
      case "started":
        setText("whom", event.callee_label ?? WORDS[event.mode]);
        setText("goal", event.goal);
        break;
      case "state":
        this.#state = event.state;
        if (event.state === "live") this.#connectedAt = event.at;
        break;
      case "line":
        this.#party = event.party;
        byId("keypad", HTMLDetailsElement).open = event.party === "menu";
        break;
      case "hearing":
        this.#hearing = event;
        if (!event.cause && this.#noticeKind === "cannot_hear") this.#clearNotice();
        break;
      case "switches":
        this.#controls.show(event);
        break;
      case "progress":
        this.#showProgress(event.checklist, listTerms(event.terms));
        break;
      case "turn":
        this.#turns.set(event.index, caption(event.speaker, event.text, event.t).children[1]);
        break;
      case "corrected":
        this.#turns.get(event.index)?.replaceChildren(event.text);
        break;
      case "spoke":
        caption("ghost", event.to === "you" ? "Whispered to you." : `Said to both: “${event.text}”`, event.t);
        break;
      case "hint":
        if (event.text) this.#showHint(event, isNews);
        break;
      case "notice":
        if (event.text) this.#showNotice(event, isNews);
        break;
      case "ended":
        this.#state = "ended";
        this.#feature("hint");
        this.#clearNotice();
        showEnding(event.message);
        this.#finish();
        break;
      case "summary":
        setText("clock", clock(event.summary.duration_s));
        showSummary(event.summary, this.#connection, this.#invitation);
        break;
    }
    this.#showLine();
    if (["turn", "corrected", "spoke", "hint", "notice"].includes(event.type)) {
      requestAnimationFrame(() => this.#followCaptions());
    }
  }

  /**
   * @param {{ text: string, t: number, at: number, warning: boolean }} hint
   * @param {boolean} isNews
   */
  #showHint({ text, t, at, warning }, isNews) {
    const [card, line] = [byId("hint-card"), byId("hint")];
    const arrow = Math.max(0, text.indexOf("→"));
    if (isNews) setText("announcer", text);
    line.replaceChildren(make("strong", text.slice(arrow)));
    if (arrow) line.prepend(make("span", text.slice(0, arrow).trimEnd()), " ");
    setText("hint-time", clock(t));
    card.dataset.tone = warning ? "warning" : "advice";
    card.classList.toggle("fresh", isNews);
    card.onanimationend = () => card.classList.remove("fresh");
    if (isNews) card.scrollIntoView({ block: "nearest" });
    this.#hintAt = at;
    this.#feature("hint", caption("ghost", text, t));
  }

  /**
   * @param {{ kind: string, text: string, t: number }} notice
   * @param {boolean} isNews
   */
  #showNotice({ kind, text, t }, isNews) {
    const entry = caption("ghost", text, t);
    if (!isNews || this.#state === "ended") return;
    this.#clearNotice();
    this.#feature("notice", entry);
    this.#noticeKind = kind;
    setText("notice", text);
    this.#noticeTimer = setTimeout(() => this.#clearNotice(), NOTICE_LIFE_MS);
  }

  #clearNotice() {
    clearTimeout(this.#noticeTimer);
    this.#feature("notice");
    setText("notice", "");
  }

  /**
   * @param {"hint" | "notice"} kind
   * @param {HTMLElement} [entry]
   */
  #feature(kind, entry) {
    this.#featured[kind]?.removeAttribute("hidden");
    entry?.setAttribute("hidden", "");
    this.#featured[kind] = entry;
  }

  /**
   * @param {Want[]} checklist
   * @param {{ label: string, value: string }[]} terms
   */
  #showProgress(checklist, terms) {
    const hadConflict = this.#hasConflict;
    this.#hasConflict = checklist.some(({ status }) => status === "conflict");
    // A warning must not go on shouting about something that has been put right.
    if (hadConflict && !this.#hasConflict) this.#hintAt = -Infinity;
    const item = (/** @type {Want} */ { label, status }) => {
      const mark = make("i", MARKS[status][0]);
      mark.setAttribute("role", "img");
      mark.setAttribute("aria-label", MARKS[status][1]);
      return make(`li.${status}`, mark, label);
    };
    byId("checklist").replaceChildren(...checklist.map(item));
    byId("so-far").hidden = terms.length === 0;
    byId("terms").replaceChildren(...terms.map((it) => make("div", make("dt", it.label), make("dd", it.value))));
  }

  #showLine() {
    const isLive = this.#state === "live";
    const isPaused = this.#hearing.cause === "paused";
    const waitsAlone = this.#state === "waiting" && this.#invitation.mode === "room";
    setText("state", waitsAlone ? "Starting" : WORDS[isLive ? this.#party : this.#state]);
    byId("state").dataset.tone = isLive ? (this.#party === "person" ? "live" : "held") : "";
    for (const side of /** @type {const} */ (["you", "them"])) {
      const [ear, hears] = [byId(`ear-${side}`), this.#hearing[side]];
      ear.hidden = !isLive || (isPaused && side === "them");
      ear.classList.toggle("deaf", !hears);
      ear.children[1].textContent = isPaused ? PAUSED : `${hears ? "Hears" : "Cannot hear"} ${side}`;
    }
    this.#tick();
  }

  #tick() {
    if (this.#state !== "live") return;
    const now = performance.now() / 1000 + this.#skew;
    setText("clock", clock(now - this.#connectedAt));
    byId("hint-card").classList.toggle("stale", now - this.#hintAt > HINT_LIFE_S);
  }

  #followCaptions() {
    if (this.#followsCaptions) byId("captions").scrollTop = byId("captions").scrollHeight;
  }
}

/**
 * @param {string} speaker
 * @param {string} text
 * @param {number} t
 */
function caption(speaker, text, t) {
  const entry = make(`li.${speaker}`, make("b", WORDS[speaker]), make("span", text), make("time", clock(t)));
  return byId("captions").appendChild(entry);
}
