// On the audio thread: the microphone goes out through the port, and the other voice comes in.

import { Framer, JitterBuffer } from "./signal.js";

class Line extends AudioWorkletProcessor {
  #framer = new Framer(sampleRate);
  #buffer = new JitterBuffer(sampleRate);

  constructor() {
    super();
    this.port.onmessage = ({ data }) => this.#buffer.push(new Int16Array(data));
  }

  /**
   * @param {Float32Array[][]} inputs
   * @param {Float32Array[][]} outputs
   */
  process([[microphone]], [[speaker]]) {
    if (microphone) this.#framer.push(microphone, (frame) => this.port.postMessage(frame, [frame.buffer]));
    this.#buffer.pull(speaker);
    return true;
  }
}

registerProcessor("line", Line);
