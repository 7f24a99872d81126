// The gamepads that the browser knows the layout of. It tells of one only once a button of it has been pressed.

const BUTTONS = 16;
/** The browser has down as positive. */
const AXIS_SIGNS = [1, -1, 1, -1];
const CONTROLS = BUTTONS + AXIS_SIGNS.length;

/** @returns {(Gamepad | null)[]} */
function all() {
    try {
        return navigator.getGamepads();
    } catch {
        // A page that embeds this one may forbid them.
        return [];
    }
}

/**
 * @param {Float32Array} levels The buttons and then the axes of each pad.
 * @returns {number} A bit for each pad that is plugged in.
 */
export function readGamepads(levels) {
    let connected = 0;
    for (const pad of all()) {
        if (pad?.connected && pad.mapping === "standard" && (pad.index + 1) * CONTROLS <= levels.length) {
            const first = pad.index * CONTROLS;
            connected |= 1 << pad.index;
            for (let button = 0; button < BUTTONS; button++) {
                levels[first + button] = pad.buttons[button]?.value ?? 0;
            }
            for (const [axis, sign] of AXIS_SIGNS.entries()) {
                levels[first + BUTTONS + axis] = sign * (pad.axes[axis] ?? 0);
            }
        }
    }
    return connected;
}
