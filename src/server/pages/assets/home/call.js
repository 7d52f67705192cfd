// One past call: what it came to, what was said, and what can be done with it.

import { caption } from "../captions.js";
import { make, toast } from "../dom.js";
import { followUp } from "../follow-up.js";
import { clock, local, MODES, when } from "../format.js";
import { summaryParts } from "../summary.js";
import { Failure, get, post, remove, Unreachable } from "./api.js";
import { returnTo } from "./live.js";
import { address, attempt, download, section, whom } from "./parts.js";

/** @import { View } from "./parts.js" */

const FORMATS = { md: "Notes", ics: "Calendar", vtt: "Subtitles", json: "JSON" };

/**
 * @param {Record<string, string>} query
 * @returns {Promise<View>}
 */
export async function pastCall({ id }) {
  const path = `calls/${encodeURIComponent(id)}`;
  // A record that is damaged, or has no summary yet, can still be forgotten.
  const [status, summarised, transcript] = await Promise.all(["status", "summary", "transcript"].map((part) => get(`${path}/${part}`).catch(refusal)));
  const forget = attempt(async () => {
    if (!confirm("Forget this call? Its words, summary and promises are erased for good.")) return;
    await remove(path);
    location.replace("#/calls");
    toast("The call is forgotten.");
  });
  const forgetIt = make("button.plain.harmful", { onclick: forget }, "Forget this call");
  if (!status.ok) return { title: "Call", back: "#/calls", body: [make("p.empty", status.error), forgetIt] };

  const { summary, corrections = [] } = summarised;
  const act = (/** @type {string} */ verb, /** @type {object | undefined} */ fields) => post(`${path}/${verb}`, fields).catch(asReply);
  const particulars = [when(status.started_at), MODES[status.mode], summary && clock(summary.duration_s)].filter(Boolean).join(" · ");
  const findings = summary ? [...summaryParts(summary), ...corrected(corrections), followUp(summary.follow_up_sms, act)] : [make("p", summarised.error)];
  /** @type {{ speaker: string, text: string, t: number }[]} */
  const turns = (transcript.turns ?? []).toSorted((/** @type {{ t: number }} */ a, /** @type {{ t: number }} */ b) => a.t - b.t);
  const said = turns.length ? make("ol.turns", ...turns.map(({ speaker, text, t }) => caption(speaker, text, t))) : make("p.quiet", "No words are on record.");
  const save = (/** @type {string} */ format) => attempt(async () => download(`call-${id}.${format}`, (await get(`${path}/export`, { format })).content));
  return {
    title: whom(status),
    back: "#/calls",
    aside: summary && make("a.button.plain", { href: address("correct", { id }) }, "Correct"),
    body: [
      make("div.card.findings", make("p.quiet", particulars), ...findings),
      section("Your goal", make("div.card", make("p", { dir: "auto" }, status.goal), make("small", status.end_message))),
      make("details.card", make("summary", "Transcript"), said),
      section("Export", make("div.buttons.pairs", ...Object.entries(FORMATS).map(([format, name]) => make("button", { onclick: save(format) }, name)))),
      forgetIt,
    ],
    action: status.state !== "ended" && make("button.primary", { onclick: attempt(() => returnTo(id)) }, "Return to the call"),
  };
}

/** @param {{ what: string, was: string | null, now: string | null, quote: string | null }[]} corrections */
function corrected(corrections) {
  const words = (/** @type {string} */ text) => text.replace(/^(not|party)_/, "$1 ");
  const lines = corrections.map(({ what, was, now, quote }, place) => {
    const source = corrections.findIndex((it) => it.what === what) === place ? "Ghost had" : "It was";
    const name = what.replace(/^commitment/, "promise").replace(/^due/, "date of promise").replace(/^who/, "owner of promise");
    const before = was === now ? make("small", "Confirmed") : was && make("small", `${source} ${local(words(was))}`, quote && `, from “${quote}”`);
    return make("li", `${words(name)}: ${now ? local(words(now)) : "taken away"}`, before);
  });
  return lines.length ? [make("h3", "Your corrections"), make("ul.bullets.sentences", ...lines)] : [];
}

/** @param {unknown} error */
function asReply(error) {
  if (!(error instanceof Failure)) throw error;
  return { ok: false, error: error.message };
}

/** @param {unknown} error */
function refusal(error) {
  if (error instanceof Unreachable) throw error;
  return asReply(error);
}
