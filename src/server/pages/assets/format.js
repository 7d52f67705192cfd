// Figures, as the user's browser writes them.

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return [Math.floor(whole / 60), whole % 60].map((part) => `${part}`.padStart(2, "0")).join(":");
}

/** @param {{ amount: number, currency?: string | null, per?: string | null }} sum */
export function money({ amount, currency, per }) {
  const digits = { minimumFractionDigits: Number.isInteger(amount) ? 0 : 2, maximumFractionDigits: 4 };
  const figure = amount.toLocaleString(undefined, currency ? { style: "currency", currency, ...digits } : digits);
  if (!per) return figure;
  return per === "total" ? `${figure} in all` : `${figure} ${per === "hour" ? "an" : "a"} ${per}`;
}

/** @param {string} text A date or a time of day in ISO 8601 is rewritten. Anything else stays as it is. */
export function local(text) {
  return /^([01]\d|2[0-3]):[0-5]\d$/.test(text) ? timeOfDay(new Date(`2000-01-01T${text}`)) : day(text);
}

/** @param {Date} moment */
function timeOfDay(moment) {
  return moment.toLocaleTimeString(undefined, { hour: "numeric", minute: "2-digit" });
}

/** @param {string} date ISO 8601. Anything else is as it was spoken, and stays so. */
export function day(date) {
  if (!/^\d{4}-\d\d-\d\d$/.test(date)) return date;
  const noon = new Date(`${date}T12:00`);
  const year = noon.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return noon.toLocaleDateString(undefined, { weekday: "short", day: "numeric", month: "short", year });
}

/** The user's date at a moment, in ISO 8601. */
export function dateOf(moment = new Date()) {
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** @param {string} timestamp */
export function when(timestamp) {
  const moment = new Date(timestamp);
  return `${dateOf(moment) === dateOf() ? "Today" : day(dateOf(moment))}, ${timeOfDay(moment)}`;
}

/** @type {Record<string, string>} */
export const MODES = { twilio: "Phone call", web: "Web call", room: "Room call" };
/** @type {Record<string, string>} */
export const STATES = { ringing_you: "Ringing you", ringing_them: "Ringing them", waiting: "Waiting for them", live: "Live", ended: "Ended" };
/** @type {Record<string, string>} */
export const VERDICTS = { agreed: "Agreed", partial: "Partly agreed", not_agreed: "Not agreed", unclear: "Unclear" };
