// Plays the frames that the program mixes, each block from the very sample at which the last one ends.

/** How far ahead to mix, in seconds: twice the recent time between frames, within these. */
const LEAST_LEAD = 0.05;
const MOST_LEAD = 0.5;
/** What starts sooner than this may have passed before the browser's sound thread hears of it. */
const MARGIN_SECONDS = 0.02;
/** A slow frame is half forgotten after this long. */
const MEMORY_SECONDS = 1;

/** @type {AudioContext} */
let context;
/** Up to which frame of the clock there is sound. */
let written = 0;
let wasRunning = false;
let lastAsked = 0;
let recentGap = 0;

/** @returns {number} Its rate, or 0 if there is no sound. */
export function openSound() {
    try {
        context ??= new AudioContext({ latencyHint: "interactive" });
    } catch {
        return 0;
    }
    lastAsked = performance.now() / 1000;
    return context.sampleRate;
}

// A page may make no sound before its user has done something.
for (const type of ["pointerdown", "pointerup", "keydown"]) {
    addEventListener(type, () => context?.state === "suspended" && context.resume(), { capture: true });
}

/** @returns {number} */
export function framesWanted() {
    const [seconds, rate, isRunning] = [performance.now() / 1000, context.sampleRate, context.state === "running"];
    const gap = Math.min(seconds - lastAsked, MOST_LEAD);
    lastAsked = seconds;
    recentGap = Math.max(gap, recentGap * 0.5 ** (gap / MEMORY_SECONDS));
    // Until it runs the mixer keeps time in silence, or all that it was sent would be heard at once.
    const now = isRunning ? context.currentTime : seconds;
    if (isRunning !== wasRunning || written < now * rate) {
        written = Math.ceil((now + MARGIN_SECONDS) * rate);
    }
    wasRunning = isRunning;
    const lead = Math.min(Math.max(2 * recentGap, LEAST_LEAD), MOST_LEAD);
    return document.hidden ? 0 : Math.max(Math.ceil((now + lead) * rate) - written, 0);
}

/** @param {Float32Array} samples Left and right by turns. */
export function writeFrames(samples) {
    const [length, sampleRate] = [samples.length / 2, context.sampleRate];
    if (wasRunning) {
        const buffer = new AudioBuffer({ length, sampleRate, numberOfChannels: 2 });
        for (const side of [0, 1]) {
            const channel = buffer.getChannelData(side);
            for (let frame = 0; frame < length; frame++) {
                channel[frame] = samples[2 * frame + side];
            }
        }
        const source = new AudioBufferSourceNode(context, { buffer });
        source.connect(context.destination);
        source.start(written / sampleRate);
    }
    written += length;
}
