// All that a browser sees until it is paired.

import { byId, oneAtATime, setText, showScreen } from "../dom.js";
import { Failure, request, Unpaired } from "./api.js";

/** @param {string} link */
export function pairingToken(link) {
  return link.match(/#pair=([\w.]*\w)/)?.[1];
}

/** An app on an iPhone's home screen has cookies of its own, and no address bar, so it takes a pasted link. */
export function showStranger() {
  showScreen("stranger-screen");
  const form = byId("paste", HTMLFormElement);
  form.onsubmit = oneAtATime(() => {
    const token = pairingToken(`${new FormData(form).get("link")}`);
    if (token) offerPairing(token);
    else setText("pair-status", "That is not a pairing link. It has #pair= in it.");
  });
}

/**
 * Only a tap spends the link, so that a chat app's preview is harmless.
 * @param {string} token
 */
export function offerPairing(token) {
  showScreen("pair-screen");
  const name = byId("device-name", HTMLInputElement);
  name.value = navigator.userAgent.match(/iPhone|iPad|Android|Mac|Windows|Linux(?!; Android)/)?.[0] ?? "Browser";
  byId("passing-address").hidden = !location.hostname.endsWith(".trycloudflare.com");
  byId("pair").onsubmit = oneAtATime(async () => {
    try {
      await request("POST", "pair", { token, name: name.value });
      location.replace(location.pathname);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error instanceof Unpaired) showStranger();
      setText("pair-status", error instanceof Unpaired ? "That link has been used, or is too old. Make a new one." : error.message);
    }
  });
}
