// Building a page. Text only ever becomes text nodes, so nothing said on a call can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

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
 * @param {string} tag A name, then its classes, each after a dot.
 * @param {...(Child | Record<string, unknown>)} parts Children, and objects of attributes and handlers.
 * @returns {any} The element of that name.
 */
export function make(tag, ...parts) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  if (classes.length) made.classList.add(...classes);
  for (const part of parts) {
    if (typeof part === "string" || part instanceof Node) made.append(part);
    else for (const [key, value] of Object.entries(part || {})) setAttribute(made, key, value);
  }
  return made;
}

/**
 * @param {Element} element
 * @param {string} key
 * @param {unknown} value
 */
function setAttribute(element, key, value) {
  if (typeof value === "function") Object.assign(element, { [key]: value });
  else if (typeof value === "boolean" && !key.startsWith("aria-")) element.toggleAttribute(key, value);
  else if (value !== null && value !== undefined) element.setAttribute(key, `${value}`);
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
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

const TOAST_LIFE_MS = 5000;
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  setText("toast", text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setText("toast", ""), TOAST_LIFE_MS);
}

/**
 * A handler for a button or a form, which ignores further taps until its work is done.
 * @param {(event: any) => unknown} work
 */
export function oneAtATime(work) {
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    const control = /** @type {Element} */ (event.currentTarget);
    if (control.hasAttribute("aria-busy")) return;
    control.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } finally {
      control.removeAttribute("aria-busy");
    }
  };
}

/**
 * @param {HTMLInputElement | HTMLTextAreaElement} box
 * @returns {Promise<string>} What to tell the user.
 */
export async function copy(box) {
  try {
    await navigator.clipboard.writeText(box.value);
    return "Copied.";
  } catch {
    box.select();
    return "This browser does not let the page copy, so the text is selected for you.";
  }
}
