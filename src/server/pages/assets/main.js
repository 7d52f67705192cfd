// From an opened link to a call: the door, the microphone, then the screen for this side.

import { loudness, Sound } from "./audio.js";
import { Connection, Refused } from "./connection.js";
import { Copilot } from "./copilot.js";
import { byId, setText, showScreen, showTrouble } from "./dom.js";

/** @import { Invitation, Status } from "./connection.js" */

const RETRY_MS = 2000;
/** Meters move ten times a second, which is every fifth frame. */
const METER_EVERY = 5;
const TRANSCRIBED = "This call is being transcribed.";
const WELCOMES = {
  web: ["Your call is ready", "Ghost listens, and shows its advice to you alone. Headphones keep its whispers private."],
  room: ["Listen to a call in the room", "Put the phone on speaker beside this device. Ghost hears it through the microphone."],
  twilio: ["Follow your phone call", "Advice, captions and a keypad, for you alone. The sound stays on your phone."],
  them: ["You are invited to a call", "It takes place in this page, which will ask for your microphone."],
};

const connection = new Connection();
/** @type {Sound | undefined} */
let sound;
/** @type {Status} */
let status = "open";
let isOver = false;
/** Why the microphone could not be opened, once the call is on screen. */
let soundFailure = "";

addEventListener("hashchange", () => location.reload());
void knock();

async function knock() {
  try {
    const invitation = await connection.peek();
    if (invitation.joined) resume(invitation);
    else welcome(invitation);
  } catch (error) {
    if (error instanceof Refused) return turnAway();
    setText("door-text", "The call cannot be reached just now. Trying again…");
    setTimeout(knock, RETRY_MS);
  }
}

/** @param {Invitation} invitation */
function welcome(invitation) {
  const [title, text] = WELCOMES[invitation.side === "them" ? "them" : invitation.mode];
  setText("door-title", title);
  setText("door-text", invitation.announce ? `${text} ${TRANSCRIBED}` : text);
  const button = byId("join", HTMLButtonElement);
  button.hidden = false;
  button.focus();
  button.onclick = async () => {
    button.disabled = true;
    // The microphone comes first, so that refusing it does not spend the link.
    if (invitation.mode !== "twilio") await openSound(invitation);
    try {
      if (soundFailure) setText("door-text", soundFailure);
      else enter(await connection.join());
    } catch (error) {
      sound?.close();
      if (error instanceof Refused) turnAway();
      else setText("door-text", "The call cannot be reached just now. Try again.");
    }
    button.disabled = false;
  };
}

function turnAway() {
  byId("join").hidden = true;
  setText("door-title", "This link no longer works");
  setText("door-text", "A link can be used once, and expires with its call. Ask for a new one.");
}

/**
 * After a reload. The tap that allowed the microphone was on Join.
 * @param {Invitation} invitation
 */
function resume(invitation) {
  const { retrySound } = enter(invitation);
  if (invitation.mode !== "twilio" && !invitation.ended) void retrySound();
}

/** @param {Invitation} invitation */
async function openSound({ mode }) {
  sound?.close();
  try {
    [sound, soundFailure] = [await Sound.open(mode === "room"), ""];
    if (isOver) sound.close();
  } catch (error) {
    [sound, soundFailure] = [undefined, /** @type {Error} */ (error).message];
  }
}

/** @param {Invitation} invitation */
function enter(invitation) {
  const wakeLock = stayAwake();
  const finish = () => {
    isOver = true;
    sound?.close();
    wakeLock.release();
  };
  const screen = invitation.side === "you" ? new Copilot(connection, invitation, finish) : guest(invitation, finish);
  document.querySelector("h1")?.focus();
  const [ownMeter, otherMeter] = [meter("level-own"), meter("level-other")];

  const attachSound = () => {
    if (!sound) return;
    sound.onChange = report;
    sound.onFrame = (frame) => {
      ownMeter(frame);
      connection.speak(frame);
    };
  };
  const retrySound = async () => {
    await openSound(invitation);
    attachSound();
    report();
  };
  const report = () => {
    const problem = !isOver && (soundFailure || sound?.problem);
    byId("screen").dataset.status = status;
    byId("screen").inert = status === "displaced";
    if (status === "displaced") showTrouble("This call is now open in another tab.");
    else if (status === "refused") showTrouble("This page's link no longer works. Ask for a new one.");
    else if (status === "lost" && !isOver) showTrouble("The connection was lost. Reconnecting…");
    else if (problem) showTrouble(problem, { label: "Restart sound", run: retrySound });
    else showTrouble();
  };

  attachSound();
  void connection.run({
    message(message) {
      const mayBeOverheard = invitation.mode === "room" && !message.earpiece;
      if (message.type === "switches" && (message.hushed || mayBeOverheard)) sound?.hush();
      screen.show(message);
    },
    clip: ({ to }, wav) => sound?.playClip(wav, to === "you"),
    voice(frame) {
      otherMeter(new Int16Array(frame));
      sound?.play(frame);
    },
    status(next) {
      status = next;
      if (next !== "open" && next !== "lost") finish();
      report();
    },
  });
  return { retrySound };
}

/**
 * The other party's screen.
 * @param {Invitation} invitation
 * @param {() => void} finish
 */
function guest({ announce }, finish) {
  showScreen("them-screen");
  byId("you-screen").remove();
  setText("aside", announce ? TRANSCRIBED : "");
  const show = (/** @type {{ state: string }} */ { state }) => {
    const ended = isOver || state === "ended";
    const going = state === "live" ? "Connected" : "Waiting for them…";
    setText("state", ended ? "The call has ended" : going);
    byId("hangup").hidden = ended;
    if (ended) finish();
  };
  byId("hangup").onclick = () => {
    show({ state: "ended" });
    void connection.hangUp();
  };
  return { show };
}

/** @param {string} id */
function meter(id) {
  const dot = document.getElementById(id);
  let count = 0;
  return (/** @type {Int16Array} */ frame) => {
    if (count++ % METER_EVERY === 0) dot?.style.setProperty("--level", loudness(frame).toFixed(1));
  };
}

/** A browser drops the lock whenever the page is hidden, and may refuse it on low battery. */
function stayAwake() {
  /** @type {Promise<WakeLockSentinel | void> | undefined} */
  let held;
  const request = () => {
    if (!document.hidden) held = navigator.wakeLock?.request("screen").catch(() => {});
  };
  document.addEventListener("visibilitychange", request);
  request();
  return {
    release() {
      document.removeEventListener("visibilitychange", request);
      void held?.then((lock) => lock?.release());
    },
  };
}
