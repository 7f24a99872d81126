// The calls in which the program waits. The browser suspends its stack until the promise of each is settled.

/** Loading that often tells of its progress is not held up each time. */
const PAINT_INTERVAL_MILLISECONDS = 50;

let hasLeft = false;
/** Whether the program has had its frame in which to learn that the page is hidden. */
let knowsOfHiding = false;
let lastPaint = 0;
let request = 0;
/** @type {((isSeen: number) => void) | undefined} */
let frameWaiter;
/** @type {(() => void) | undefined} */
let sleeper;

/** @param {boolean} isSeen */
function startFrame(isSeen) {
    cancelAnimationFrame(request);
    frameWaiter?.(Number(isSeen));
    frameWaiter = undefined;
}

function schedule() {
    cancelAnimationFrame(request);
    if (!frameWaiter) {
        return;
    }
    if (hasLeft) {
        startFrame(false);
    } else if (!document.hidden) {
        knowsOfHiding = false;
        request = requestAnimationFrame(() => startFrame(true));
    } else if (!knowsOfHiding) {
        knowsOfHiding = true;
        // After the other listeners, which tell the program.
        setTimeout(() => startFrame(false));
    }
}

document.addEventListener("visibilitychange", schedule);
// The program goes on as soon as this listener returns, which is the page's last moment.
addEventListener("pagehide", () => {
    hasLeft = true;
    schedule();
});

export const nextFrame = new WebAssembly.Suspending(
    () =>
        new Promise((resolve) => {
            frameWaiter = resolve;
            schedule();
        }),
);

export const letPaint = new WebAssembly.Suspending(async () => {
    if (!document.hidden && performance.now() - lastPaint > PAINT_INTERVAL_MILLISECONDS) {
        // A page that is hidden meanwhile has no frame.
        await new Promise((resolve) => {
            requestAnimationFrame(() => setTimeout(resolve));
            setTimeout(resolve, PAINT_INTERVAL_MILLISECONDS);
        });
        lastPaint = performance.now();
    }
});

export const sleep = new WebAssembly.Suspending(
    () =>
        new Promise((resolve) => {
            sleeper = () => resolve(undefined);
        }),
);

export function wake() {
    sleeper?.();
}

/** @returns {number} */
export function isLeaving() {
    return Number(hasLeft);
}
