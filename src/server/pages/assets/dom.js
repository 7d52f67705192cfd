// Building the page. Text only ever becomes text nodes, so nothing said on a call can be markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page has no #${id}`);
  return /** @type {T} */ (found);
}

/**
 * @param {string} tag A name, with a class after a dot if it has one.
 * @param {...(Node | string)} children
 */
export function make(tag, ...children) {
  const [name, className] = tag.split(".");
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves the same text alone, so that a screen reader does not say it again.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** @param {string} template */
export function showScreen(template) {
  byId("screen").replaceChildren(byId(template, HTMLTemplateElement).content.cloneNode(true));
}

/**
 * Says what is wrong across the top of the page, or with no text clears that.
 * @param {string} [text]
 * @param {{ label: string, run: () => void }} [remedy]
 */
export function showTrouble(text = "", remedy) {
  byId("trouble").hidden = !text;
  setText("trouble-text", text);
  Object.assign(byId("remedy"), { hidden: !remedy, textContent: remedy?.label, onclick: remedy?.run });
}

/** @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return [Math.floor(whole / 60), whole % 60].map((part) => `${part}`.padStart(2, "0")).join(":");
}
