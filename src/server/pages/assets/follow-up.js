// The message that puts a call in writing: from the user's own phone or mail, or through Twilio.

import { copy, make, oneAtATime } from "./dom.js";

/**
 * @import { Reply } from "./connection.js"
 * @typedef {(verb: "draft" | "sms", fields?: object) => Promise<Reply>} Act
 */

const POLL_MS = 3000;
/** Some carriers never report delivery. */
const MAX_POLLS = 100;
/** @type {Record<string, string>} */
const STATES = {
  queued: "The SMS is on its way.",
  sent: "The SMS was sent. Their carrier has not confirmed delivery.",
  delivered: "The SMS was delivered.",
  undelivered: "The SMS was not delivered. Text it from your own phone instead.",
  failed: "The SMS failed. Text it from your own phone instead.",
  unknown: "Twilio has not said whether the SMS was sent.",
};
const UNSETTLED = ["queued", "sent", "unknown"];

/**
 * @param {string | null} draft
 * @param {Act} [act] For a page that may know their number.
 */
export function followUp(draft, act) {
  const box = make("textarea", { id: "draft", rows: 3, dir: "auto", placeholder: "Write to them, if you wish" }, draft);
  const [text, mail] = [make("a.button.primary", "Text it"), make("a.button", "Email it")];
  const [said, state] = [make("p.quiet", { role: "status" }), make("p.sms", { role: "status" })];
  const copyIt = make("button", { onclick: async () => (said.textContent = await copy(box)) }, "Copy");
  const send = make("button.plain", { hidden: true });
  const heading = make("h3", make("label", { for: "draft" }, "Follow-up"));
  const section = make("section.follow-up", { hidden: !draft }, heading, box, make("div.buttons", text, mail, copyIt), send, state, said);

  let [smsTo, mailTo, polls] = ["sms:", "mailto:", 0];
  const address = () => {
    const body = encodeURIComponent(box.value.toWellFormed?.() ?? box.value);
    // iOS wants the ampersand, and Android the question mark.
    text.href = `${smsTo}?&body=${body}`;
    mail.href = `${mailTo}?subject=Our%20call&body=${body}`;
  };
  /** @param {Act} act */
  const follow = async (act) => {
    const { ok, to, sms, can_send, sms_link, mailto_link, text: corrected } = await act("draft");
    if (ok) {
      [smsTo, mailTo] = [sms_link ?? smsTo, mailto_link ?? mailTo].map((link) => link.split(/[?&]/)[0]);
      // It is only the default, so what the user has typed stays.
      box.defaultValue = corrected ?? "";
      section.hidden = !box.value && !can_send && !sms;
      Object.assign(send, { hidden: !can_send || (sms && sms !== "failed"), textContent: `Send SMS to ${to} through Twilio` });
      if (sms && sms !== state.dataset.state) [state.dataset.state, state.textContent] = [sms, STATES[sms]];
      address();
    }
    if (UNSETTLED.includes(state.dataset.state) && state.isConnected && polls++ < MAX_POLLS) setTimeout(follow, POLL_MS, act);
  };

  box.oninput = address;
  address();
  if (!act) return section;
  send.onclick = oneAtATime(async () => {
    said.textContent = (await act("sms", { text: box.value })).error ?? "";
    await follow(act);
  });
  void follow(act);
  return section;
}
