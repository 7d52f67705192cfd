// Between the sound card's rate and the call's. Nothing here needs a browser.

export const CALL_RATE = 16000;
export const FRAME = CALL_RATE / 50;

/** Over four seconds at the call's rate. */
const RING = 1 << 16;
/** Zero crossings on each side of the filter's centre, and table entries for each. */
const LOBES = 12;
const STEPS = 256;
const KERNEL = Float32Array.from({ length: LOBES * STEPS + 1 }, (_, i) => {
  const x = (Math.PI * i) / STEPS;
  return i === 0 ? 1 : (Math.sin(x) / x) * (0.5 + 0.5 * Math.cos(x / LOBES));
});

/** What the jitter buffer keeps in hand at its emptiest, and the most that it holds, in samples. */
const MARGIN = 2 * FRAME;
const MAX_DEPTH = 30 * FRAME;
/** A bad moment is remembered for between one and two of these. */
const WINDOW = 5 * CALL_RATE;
/** Far more than two sound cards differ by, and too little to hear. */
const MAX_STRETCH = 0.005;
/** A frame whose peak is below this can be left out unnoticed. */
const QUIET = 200;

/** Samples that can be read between one another, through a low-pass filter. */
class Tape {
  #ring = new Float32Array(RING);
  written = 0;

  /** @param {number} cutoff As a fraction of half the rate at which it is written. */
  constructor(cutoff) {
    this.cutoff = cutoff;
    this.reach = LOBES / cutoff;
  }

  /** @param {number} sample */
  write(sample) {
    this.#ring[this.written++ % RING] = sample;
  }

  /** @param {number} position At least `reach` from either end. */
  read(position) {
    let sum = 0;
    for (let i = Math.ceil(position - this.reach); i < position + this.reach; i++) {
      sum += this.#ring[i & (RING - 1)] * KERNEL[Math.round(Math.abs(i - position) * this.cutoff * STEPS)];
    }
    return sum * this.cutoff;
  }
}

/** Cuts a microphone into 20 ms frames at the call's rate. */
export class Framer {
  #tape;
  #step;
  #position = 0;
  #frame = new Int16Array(FRAME);
  #filled = 0;

  /** @param {number} rate */
  constructor(rate) {
    this.#step = rate / CALL_RATE;
    this.#tape = new Tape(0.92 * Math.min(1, 1 / this.#step));
  }

  /**
   * @param {Float32Array} samples
   * @param {(frame: Int16Array) => void} emit
   */
  push(samples, emit) {
    for (const sample of samples) this.#tape.write(sample);
    for (; this.#position + this.#tape.reach < this.#tape.written; this.#position += this.#step) {
      this.#frame[this.#filled++] = 32767 * Math.max(-1, Math.min(1, this.#tape.read(this.#position)));
      if (this.#filled === FRAME) {
        emit(this.#frame.slice());
        this.#filled = 0;
      }
    }
  }
}

/**
 * Plays frames that arrive unevenly, from a clock that is not ours. It plays a shade fast or slow
 * to keep the same margin at its emptiest, so the delay is what the connection needs and no more,
 * however long the call lasts.
 */
export class JitterBuffer {
  #tape;
  #step;
  #position = 0;
  /** The least depth in this window and in the last. */
  #lows = [MARGIN, MARGIN];
  #windowLeft = WINDOW;
  #filling = true;

  /** @param {number} rate */
  constructor(rate) {
    this.#step = CALL_RATE / rate;
    this.#tape = new Tape(0.92 * Math.min(1, 1 / this.#step));
  }

  /** Samples waiting to be played. */
  get depth() {
    return this.#tape.written - this.#position;
  }

  get #spare() {
    return Math.min(this.depth, ...this.#lows) - MARGIN;
  }

  /** @param {Int16Array} frame */
  push(frame) {
    if (this.#spare > 2 * FRAME && frame.every((sample) => Math.abs(sample) < QUIET)) {
      this.#lows = this.#lows.map((low) => low - FRAME);
      return;
    }
    for (const sample of frame) this.#tape.write(sample / 32768);
    // After a long stall, what was said meanwhile is too old to be worth the delay.
    if (this.depth > MAX_DEPTH) this.#position = this.#tape.written - MARGIN - FRAME;
  }

  /** @param {Float32Array} output */
  pull(output) {
    const needed = output.length * this.#step;
    const runsDry = !this.#filling && this.depth < 2 * needed + this.#tape.reach;
    // One gap a little longer is better than a second one soon after.
    if (runsDry) for (let i = 0; i < FRAME; i++) this.#tape.write(0);
    this.#filling = runsDry || (this.#filling && this.depth < MARGIN + FRAME);
    if (this.#filling) return void output.fill(0);

    this.#lows[0] = Math.min(this.#lows[0], this.depth);
    this.#windowLeft -= needed;
    if (this.#windowLeft < 0) [this.#lows, this.#windowLeft] = [[this.depth, this.#lows[0]], WINDOW];
    const step = this.#step * (1 + MAX_STRETCH * Math.min(1, this.#spare / MARGIN));
    for (let i = 0; i < output.length; i++, this.#position += step) {
      output[i] = this.#tape.read(this.#position);
    }
  }
}
