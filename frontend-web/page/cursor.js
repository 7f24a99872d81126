// Holding the cursor. A browser grants that only after a click or a key, and takes it back at Escape.

/** An Escape that the game has heard so lately is the one that freed the cursor. */
const ESCAPE_MILLISECONDS = 500;

let isWanted = false;
let isLeavingOnRequest = false;
let lastEscape = -Infinity;

function ask() {
    if (isWanted && !document.pointerLockElement) {
        // If it is refused, the next click asks again.
        document
            .querySelector("canvas")
            ?.requestPointerLock()
            ?.catch(() => {});
    }
}

addEventListener("pointerdown", ask, { capture: true });
addEventListener(
    "keydown",
    (event) => {
        if (event.code === "Escape") {
            lastEscape = performance.now();
        } else if (!event.repeat) {
            ask();
        }
    },
    { capture: true },
);

// The browser keeps that Escape to itself, and a game expects to hear it.
document.addEventListener("pointerlockchange", () => {
    const isTakenBack = !document.pointerLockElement && !isLeavingOnRequest && isWanted && document.hasFocus();
    isLeavingOnRequest = false;
    if (isTakenBack && performance.now() - lastEscape > ESCAPE_MILLISECONDS) {
        for (const type of ["keydown", "keyup"]) {
            document.querySelector("canvas")?.dispatchEvent(new KeyboardEvent(type, { key: "Escape", code: "Escape" }));
        }
    }
});

/**
 * @param {boolean} wants
 * @returns {boolean} Whether it is held.
 */
export function holdCursor(wants) {
    if (wants !== isWanted) {
        isWanted = wants;
        ask();
    }
    if (!wants && document.pointerLockElement && !isLeavingOnRequest) {
        isLeavingOnRequest = true;
        document.exitPointerLock();
    }
    return wants && document.pointerLockElement !== null;
}
