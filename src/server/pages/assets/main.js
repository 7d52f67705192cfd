// From an opened link to a call: the door, the microphone, then the screen for this side.

import { loudness, Sound } from "./audio.js";
import { Connection, Refused } from "./connection.js";
import { Copilot } from "./copilot.js";
import { byId, oneAtATime, setText, showScreen, showTrouble } from "./dom.js";
import { WakeLock } from "./wake-lock.js";

/** @import { Invitation, Status } from "./connection.js" */

const RETRY_MS = 2000;
/** Sound that has stopped often comes back by itself within this. */
const REVIVE_AFTER_MS = 2000;
/** Meters move ten times a second, which is every fifth frame. */
const METER_EVERY = 5;
const TRANSCRIBED = "This call is being transcribed.";
const WELCOMES = {
  web: ["Your call is ready", "Ghost listens, and shows its advice to you alone. Headphones keep its whispers private."],
  room: ["Listen to a call in the room", "Put the phone on speaker beside this device. Ghost hears it through the microphone."],
  twilio: ["Follow your phone call", "Advice, captions and a keypad, for you alone. The sound stays on your phone."],
  them: ["You are invited to a call", "It takes place in this page, which will ask for your microphone."],
};

const LOST = {
  web: "You are offline, and they cannot hear you.",
  room: "You are offline, and Ghost cannot hear the call.",
  twilio: "This page is offline. Your call goes on.",
};
const RETURN = ["Your call is still going", "Return to it in this tab."];

const connection = new Connection();
const wakeLock = new WakeLock();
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
    if (invitation.ended) enter(await connection.join());
    else if (invitation.joined && connection.isReload) resume(invitation);
    // The tap that was made on the home page stands for Join.
    else if (invitation.paired && location.search === "?join") await join(invitation);
    else welcome(invitation);
  } catch (error) {
    if (error instanceof Refused) return turnAway();
    setText("door-text", "The call cannot be reached just now. Trying again…");
    setTimeout(knock, RETRY_MS);
  }
}

/** @param {Invitation} invitation */
function welcome(invitation) {
  const [title, text] = invitation.joined ? RETURN : WELCOMES[invitation.side === "them" ? "them" : invitation.mode];
  setText("door-title", title);
  setText("door-text", invitation.announce ? `${text} ${TRANSCRIBED}` : text);
  const button = byId("join");
  Object.assign(button, { hidden: false, textContent: invitation.joined ? "Return" : "Join" });
  button.focus();
  button.onclick = oneAtATime(() => join(invitation));
}

/** @param {Invitation} invitation */
async function join(invitation) {
  // Safari grants the lock only close to a tap, and the microphone's prompt can take longer.
  wakeLock.hold();
  let failure;
  // The microphone comes first, so that refusing it does not spend the link.
  if (invitation.mode !== "twilio") await openSound(invitation);
  try {
    if (!soundFailure) return void enter(await connection.join());
    failure = soundFailure;
  } catch (error) {
    if (!(error instanceof Refused)) failure = "The call cannot be reached just now. Try again.";
  }
  sound?.close();
  wakeLock.release();
  if (!failure) return turnAway();
  welcome(invitation);
  setText("door-text", failure);
}

function turnAway() {
  byId("join").hidden = true;
  setText("door-title", "This link no longer works");
  setText("door-text", "It is in use somewhere else, or it is too old. Ask for a new one.");
}

/**
 * After a reload. The tap that allowed the microphone was on Join.
 * @param {Invitation} invitation
 */
function resume(invitation) {
  const { retrySound } = enter(invitation);
  if (invitation.mode !== "twilio") void retrySound();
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
  if (!invitation.ended) wakeLock.hold();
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
  // Once for each interruption, and again whenever the user comes back to the page.
  let reviving = 0;
  const revive = () => {
    reviving ||= setTimeout(() => sound?.problem && !document.hidden && retrySound(), REVIVE_AFTER_MS);
  };
  document.addEventListener("visibilitychange", () => {
    reviving = 0;
    report();
  });
  const report = () => {
    const problem = !isOver && (soundFailure || sound?.problem);
    if (problem) revive();
    else reviving = 0;
    screen.showStatus(status);
    byId("screen").inert = status === "displaced";
    if (status === "displaced") showTrouble("This call is now open in another tab or on another device.");
    // The door says why, and nothing of the call stays on the screen.
    else if (status === "refused") location.reload();
    else if (status === "lost" && !isOver) showTrouble(`${LOST[invitation.mode]} Reconnecting…`);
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
  return { show, showStatus() {} };
}

/** @param {string} id */
function meter(id) {
  const dot = document.getElementById(id);
  let count = 0;
  return (/** @type {Int16Array} */ frame) => {
    if (count++ % METER_EVERY === 0) dot?.style.setProperty("--level", loudness(frame).toFixed(1));
  };
}
