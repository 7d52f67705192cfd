// The microphone and the loudspeaker.

/** How long a whisper can still be in the air, and in the sound card, after it has ended. */
const WHISPER_TAIL_MS = 400;
/** After a phone call or an alarm on iOS, a context can say that it runs while its clock stands. */
const FROZEN_AFTER_MS = 1500;

export class Sound {
  /** @type {(frame: Int16Array) => void} */
  onFrame = () => {};
  /** Called when it stops or starts working; see `problem`. */
  onChange = () => {};
  /** @type {Set<AudioBufferSourceNode>} */
  #whispers = new Set();
  #isFrozen = false;
  #watchdog;
  #room;
  #context;
  #line;
  #track;

  /**
   * Asks for the microphone. It rejects with an error whose message is fit to show.
   * @param {boolean} room
   */
  static async open(room) {
    if (!isSecureContext) {
      throw new Error(
        "Browsers allow a microphone only over HTTPS, and this link begins with http. " +
          "Ask whoever started the call for a link that begins with https.",
      );
    }
    if (!navigator.mediaDevices || !window.AudioWorkletNode) {
      throw new Error("This browser cannot carry a call. Open the link in Chrome, Firefox or Safari.");
    }
    // Made before anything is awaited, while the tap still counts.
    const context = new AudioContext({ latencyHint: "interactive" });
    try {
      // In a room these filters would remove the far voice, and the level that tells the two apart.
      const audio = { echoCancellation: !room, noiseSuppression: !room, autoGainControl: !room };
      const [stream] = await Promise.all([
        navigator.mediaDevices.getUserMedia({ audio }),
        context.audioWorklet.addModule("call/worklet.js"),
      ]);
      return new Sound(context, stream, room);
    } catch (error) {
      void context.close();
      throw new Error(explain(error), { cause: error });
    }
  }

  /**
   * @param {AudioContext} context
   * @param {MediaStream} stream
   * @param {boolean} room
   */
  constructor(context, stream, room) {
    this.#room = room;
    this.#context = context;
    [this.#track] = stream.getAudioTracks();
    this.#line = new AudioWorkletNode(context, "line", {
      channelCount: 1,
      channelCountMode: "explicit",
      outputChannelCount: [1],
    });
    this.#line.port.onmessage = ({ data }) => {
      // A muted microphone gives silence, which would hide from the gateway that it cannot hear.
      if (!this.#track.muted) this.onFrame(this.#whispers.size && !this.#room ? data.fill(0) : data);
    };
    context.createMediaStreamSource(stream).connect(this.#line).connect(context.destination);
    context.onstatechange = this.#track.onended = this.#track.onmute = this.#track.onunmute = () => this.onChange();
    let lastTime = -1;
    this.#watchdog = setInterval(() => {
      const wasFrozen = this.#isFrozen;
      [this.#isFrozen, lastTime] = [context.currentTime === lastTime, context.currentTime];
      if (this.#isFrozen !== wasFrozen) this.onChange();
    }, FROZEN_AFTER_MS);
    void context.resume();
  }

  get problem() {
    if (this.#context.state === "closed") return null;
    if (this.#track.readyState === "ended") return "The microphone has stopped.";
    if (this.#track.muted) return "Something else has taken the microphone.";
    return this.#context.state === "running" && !this.#isFrozen ? null : "The browser has stopped this page's sound.";
  }

  /** @param {ArrayBuffer} frame */
  play(frame) {
    if (this.#context.state === "running") this.#line.port.postMessage(frame, [frame]);
  }

  /**
   * Resolves once Ghost has been heard to the end. On a web call a whisper silences the microphone.
   * @param {ArrayBuffer} wav
   * @param {boolean} whisper
   */
  async playClip(wav, whisper) {
    const buffer = await this.#context.decodeAudioData(wav);
    if (this.#context.state !== "running") throw new Error("There is no sound");
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    if (whisper) this.#whispers.add(source);
    await new Promise((resolve) => {
      source.onended = resolve;
      source.start();
    });
    if (whisper) {
      const latency = 1000 * (this.#context.outputLatency || 0);
      await new Promise((resolve) => setTimeout(resolve, WHISPER_TAIL_MS + latency));
      this.#whispers.delete(source);
    }
  }

  hush() {
    for (const source of this.#whispers) source.stop();
  }

  close() {
    clearInterval(this.#watchdog);
    this.#track.stop();
    if (this.#context.state !== "closed") void this.#context.close();
  }
}

/**
 * How loud a frame is, from 0 at -50 dB to 1 at full scale.
 * @param {Int16Array} frame
 */
export function loudness(frame) {
  const peak = frame.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1);
  return Math.max(0, 1 + (20 * Math.log10(peak / 32768)) / 50);
}

/** @param {unknown} error */
function explain(error) {
  switch (error instanceof Error && error.name) {
    case "NotAllowedError":
    case "SecurityError":
      return "The microphone is blocked. Allow it for this site, beside the address bar, then try again.";
    case "NotFoundError":
      return "This device has no microphone. Connect one, or open the link on a phone.";
    case "NotReadableError":
      return "Another app is using the microphone. Close it, then try again.";
    default:
      return "The microphone could not be started. Try again, or open the link in another browser.";
  }
}
