// Keeps the screen on during a call.

export class WakeLock {
  #isWanted = false;
  /** @type {Promise<WakeLockSentinel | void> | undefined} */
  #asked;

  constructor() {
    // A browser drops the lock when the page is hidden, and after a reload may want a tap first.
    for (const event of ["visibilitychange", "click"]) document.addEventListener(event, () => this.#request());
  }

  hold() {
    this.#isWanted = true;
    this.#request();
  }

  release() {
    this.#isWanted = false;
    void this.#asked?.then((lock) => lock?.release());
  }

  #request() {
    if (!this.#isWanted || this.#asked || document.hidden) return;
    const forget = () => (this.#asked = undefined);
    const watch = (/** @type {WakeLockSentinel} */ lock) => Object.assign(lock, { onrelease: forget });
    this.#asked = navigator.wakeLock?.request("screen").then(watch, forget);
  }
}
