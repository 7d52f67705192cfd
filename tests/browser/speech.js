// What the fake microphones say, made afresh for each run.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The rate of flite's voices. */
const RATE = 16000;

export function spoken(text, voice = "rms") {
  const file = join(tmpdir(), `spoken-${randomUUID()}.wav`);
  execFileSync("flite", ["-voice", voice, "-t", text, "-o", file]);
  const wav = readFileSync(file);
  rmSync(file);
  return Array.from({ length: (wav.length - 44) >> 1 }, (_, i) => wav.readInt16LE(44 + 2 * i));
}

export const silence = (seconds) => Array(Math.round(seconds * RATE)).fill(0);

/** Two people's recordings of one conversation: each is silent while the other talks. */
export function dialogue(turns) {
  const tracks = { you: [silence(2)], them: [silence(2)] };
  for (const [speaker, text] of turns) {
    const line = spoken(text, speaker === "you" ? "slt" : "rms");
    for (const [side, track] of Object.entries(tracks)) {
      track.push(side === speaker ? line : line.map(() => 0), silence(1.2));
    }
  }
  return { you: tracks.you.flat(), them: tracks.them.flat() };
}

/** As a phone's loudspeaker gives it: 300 to 3400 Hz, and 20 dB below `near`. */
export function fromSpeakerphone(samples, near) {
  const HALF = 128;
  const lowPass = (hz, n) => (n ? Math.sin((2 * Math.PI * hz * n) / RATE) / (Math.PI * n) : (2 * hz) / RATE);
  const taps = Array.from({ length: 2 * HALF + 1 }, (_, i) => i - HALF).map(
    (n) => (lowPass(3400, n) - lowPass(300, n)) * (0.54 + 0.46 * Math.cos((Math.PI * n) / HALF)),
  );
  const padded = Float32Array.from([...taps.map(() => 0), ...samples]);
  const thin = samples.map((_, at) => taps.reduce((sum, tap, i) => sum + tap * padded[at + i], 0));
  const gain = rms(near) / rms(thin) / 10;
  return thin.map((sample) => sample * gain);
}

export const rms = (samples) => Math.sqrt(samples.reduce((sum, it) => sum + it * it, 0) / samples.length);

export function wav(samples) {
  const data = Buffer.from(Int16Array.from(samples).buffer);
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  const words = { 4: 36 + data.length, 16: 16, 20: 0x10001, 24: RATE, 28: 2 * RATE, 32: 0x100002, 40: data.length };
  for (const [offset, word] of Object.entries(words)) header.writeUInt32LE(word, Number(offset));
  return Buffer.concat([header, data]);
}
