// The user's screen: a projection of the call's events, the same after a reload as before it.

import { Agenda } from "./agenda.js";
import { Captions } from "./captions.js";
import { Controls } from "./controls.js";
import { byId, fill, make, setText, showScreen } from "./dom.js";
import { followUp } from "./follow-up.js";
import { clock, MODES, STATES } from "./format.js";
import { Hints } from "./hints.js";
import { Keypad } from "./keypad.js";
import { summaryParts } from "./summary.js";

/**
 * @import { Connection, Invitation, Status } from "./connection.js"
 * @import { Summary } from "./summary.js"
 */

const NOTICE_LIFE_S = 20;
/** @type {Record<string, string>} */
const PARTIES = { person: "Live", menu: "In a menu", hold: "On hold", voicemail: "Voicemail" };
/** @type {Record<string, string>} */
const NOT_LISTENING = { paused: "Ghost is paused. They still hear you", listening_limit: "Ghost has stopped listening" };

export class Copilot {
  #state = "waiting";
  #party = "person";
  /** @type {{ you: boolean, them: boolean, cause?: string }} */
  #hearing = { you: true, them: true };
  /** @type {Status} */
  #status = "open";
  /** On the gateway's clock, which is `#skew` seconds ahead of the page's. */
  #connectedAt = NaN;
  #skew = 0;
  #isLimitNear = false;
  #noticeKind = "";
  #noticeTimer = 0;
  /**
   * The captions' entry for the notice that is shown large instead.
   * @type {HTMLElement | undefined}
   */
  #noticeEntry;
  #connection;
  #invitation;
  #finish;
  #agenda;
  #captions;
  #controls;
  #hints;
  #keypad;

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
    this.#agenda = new Agenda(connection);
    this.#captions = new Captions(byId("captions"));
    this.#controls = new Controls(connection, invitation);
    this.#hints = new Hints(this.#captions);
    this.#keypad = new Keypad(connection);
    byId("home").hidden = !invitation.paired;
    byId("logo").hidden = !!invitation.paired;
    setInterval(() => this.#tick(), 500);
  }

  /** @param {Status} status */
  showStatus(status) {
    this.#status = status;
    this.#showLine();
  }

  /** @param {any} event One of the call's events, as the control API gives them, or its clock. */
  show(event) {
    const isNews = "seq" in event && this.#connection.isNews(event.seq) && this.#now - event.at < NOTICE_LIFE_S;
    switch (event.type) {
      case "clock":
        this.#skew = event.at - performance.now() / 1000;
        break;
      case "started":
        setText("whom", event.callee_label ?? MODES[event.mode]);
        setText("goal", event.goal);
        break;
      case "state":
        this.#state = event.state;
        if (event.state === "live") this.#connectedAt = event.at;
        break;
      case "line":
        this.#party = event.party;
        byId("keypad", HTMLDetailsElement).open = event.party === "menu";
        if (event.party !== "menu") this.#keypad.suggest();
        break;
      case "hearing":
        this.#hearing = event;
        this.#captions.markGap(event);
        if (!event.cause && this.#noticeKind === "cannot_hear") this.#clearNotice();
        break;
      case "gap":
        this.#captions.add("gap", `Not heard until ${clock(event.to_s)}: ${event.reason}.`, event.from_s);
        break;
      case "extended":
        this.#isLimitNear = false;
        if (this.#noticeKind.startsWith("listening")) this.#clearNotice();
        break;
      case "switches":
        this.#controls.show(event);
        break;
      case "progress":
        this.#agenda.show(event);
        this.#hints.reconsider(event.checklist);
        break;
      case "note":
        this.#agenda.addNote(event.text);
        break;
      case "turn":
        this.#captions.addTurn(event);
        break;
      case "corrected":
        this.#captions.correct(event);
        break;
      case "spoke":
        this.#captions.add("ghost", event.to === "you" ? "Whispered to you." : `Said to both: “${event.text}”`, event.t);
        break;
      case "hint":
        if (event.text) this.#hints.show(event, isNews);
        if (this.#invitation.mode === "twilio") this.#keypad.suggest(event.text);
        break;
      case "withdrawn":
        if (this.#hints.withdraw(event.hint, isNews)) this.#keypad.suggest();
        break;
      case "notice":
        if (event.text) this.#showNotice(event, isNews);
        break;
      case "ended":
        this.#showEnding(event.message);
        break;
      case "summary":
      case "reread":
        this.#showSummary(event.summary);
        break;
    }
    this.#showLine();
  }

  get #now() {
    return performance.now() / 1000 + this.#skew;
  }

  /**
   * @param {{ kind: string, text: string, t: number }} notice
   * @param {boolean} isNews
   */
  #showNotice({ kind, text, t }, isNews) {
    if (kind === "last_time") return setText("last-time", text);
    if (kind === "not_saved" || kind === "saved") setText("unsaved", kind === "not_saved" ? text : "");
    this.#isLimitNear ||= kind === "listening_ends_soon";
    const entry = this.#captions.add("ghost", text, t);
    if (!isNews || this.#state === "ended" || kind === "not_saved") return;
    this.#clearNotice();
    this.#noticeEntry = Object.assign(entry, { hidden: true });
    this.#noticeKind = kind;
    setText("notice", text);
    this.#noticeTimer = setTimeout(() => this.#clearNotice(), 1000 * NOTICE_LIFE_S);
  }

  #clearNotice() {
    clearTimeout(this.#noticeTimer);
    this.#noticeEntry?.removeAttribute("hidden");
    setText("notice", "");
  }

  /** @param {string} message */
  #showEnding(message) {
    this.#state = "ended";
    this.#hints.retire();
    this.#clearNotice();
    byId("call").classList.add("ended");
    byId("summary").hidden = false;
    setText("ending", message);
    this.#finish();
  }

  /** @param {Summary} summary */
  #showSummary(summary) {
    const { owner, paired, id } = this.#invitation;
    setText("clock", clock(summary.duration_s));
    fill(
      byId("findings"),
      ...summaryParts(summary),
      followUp(summary.follow_up_sms, owner ? (verb, fields) => this.#connection.act(verb, fields) : undefined),
      paired && make("a.button.plain", { href: `./#/call?id=${id}` }, "Correct, export or forget this call"),
    );
    byId("summary").focus();
  }

  #showLine() {
    const { mode, their_link } = this.#invitation;
    const [tone, words] = this.#line();
    setText("state", words);
    byId("state").dataset.tone = tone;
    byId("invite").hidden = !their_link || this.#state !== "waiting";
    byId("listen-longer").hidden = !this.#isLimitNear && this.#hearing.cause !== "listening_limit";
    byId("level-own").hidden = mode === "twilio" || this.#state !== "live";
    this.#tick();
  }

  /** @returns {[string, string]} The header's tone and words. */
  #line() {
    const { mode } = this.#invitation;
    const { you, them, cause } = this.#hearing;
    if (this.#state === "ended") return ["", STATES.ended];
    if (this.#status !== "open") return ["deaf", mode === "twilio" ? "Offline · this page is behind" : "Offline · Ghost cannot hear you"];
    if (this.#state !== "live") return ["", mode === "room" ? "Starting" : STATES[this.#state]];
    if (cause) return ["deaf", NOT_LISTENING[cause] ?? `Ghost cannot hear ${you ? "them" : them ? "you" : "the call"}`];
    return ["live", `${PARTIES[this.#party]} · Ghost is listening`];
  }

  #tick() {
    if (this.#state !== "live") return;
    setText("clock", clock(this.#now - this.#connectedAt));
    this.#hints.age(this.#now);
  }
}
