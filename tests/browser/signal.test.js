// The audio thread's arithmetic, on virtual time.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CALL_RATE, FRAME, Framer, JitterBuffer } from "../../src/server/pages/assets/signal.js";
import { rms } from "./speech.js";

const BLOCK = 128;
const tone = (hz, rate, length) => Float32Array.from({ length }, (_, i) => 0.5 * Math.sin((2 * Math.PI * hz * i) / rate));

/** Plays a steady tone whose frame `n` arrives at `arrival(n)` seconds, and notes each block. */
function play(seconds, arrival) {
  const buffer = new JitterBuffer(CALL_RATE);
  const frame = Int16Array.from(tone(1000, CALL_RATE, FRAME), (sample) => sample * 32767);
  const [output, blocks] = [new Float32Array(BLOCK), []];
  for (let at = 0, sent = 0; at < seconds; at += BLOCK / CALL_RATE) {
    for (; arrival(sent) <= at; sent++) buffer.push(frame);
    buffer.pull(output);
    blocks.push({ at, delayMs: (1000 * buffer.depth) / CALL_RATE, isGap: rms(output) < 0.3 });
  }
  return (from) => blocks.filter(({ at }) => at >= from);
}

test("a microphone at any rate gives fifty frames a second, with speech kept and nothing folded in", () => {
  for (const rate of [8000, 16000, 44100, 48000, 96000]) {
    const framed = (hz) => {
      const samples = [];
      new Framer(rate).push(tone(hz, rate, rate / 2), (frame) => samples.push(...frame));
      assert.equal(samples.length, 24 * FRAME);
      return rms(samples.slice(FRAME)) / 32767 / Math.sqrt(0.125);
    };
    assert.ok(Math.abs(framed(3000) - 1) < 0.02, `${rate}`);
    if (rate > 22000) assert.ok(framed(11000) < 0.01, `${rate}`);
  }
});

test("clocks 0.1% apart cause neither gaps nor growing delay", () => {
  for (const pace of [0.999, 1.001]) {
    const blocks = play(300, (n) => n * 0.02 * pace)(1);
    assert.ok(blocks.every(({ isGap, delayMs }) => !isGap && delayMs < 100), `${pace}`);
  }
});

test("a connection that delivers in bursts soon plays without gaps", () => {
  const gaps = play(60, (n) => Math.ceil((n * 0.02) / 0.15) * 0.15)(2).filter(({ isGap }) => isGap);
  assert.equal(gaps.length, 0);
});

test("a long stall leaves no lasting delay", () => {
  const blocks = play(140, (n) => (n > 100 && n < 350 ? 7 : n * 0.02));
  assert.ok(blocks(7.2).every(({ isGap }) => !isGap));
  assert.ok(blocks(130).every(({ delayMs }) => delayMs < 100));
});
