// Checks the browser, downloads the program, runs its `main`, and says how that ended.

import { lastWords } from "./console.js";
import { download } from "./download.js";
import { showEnd } from "./screen.js";

/** @returns {Promise<string | undefined>} What this browser lacks, for its user. */
async function findLack() {
    if (!isSecureContext) {
        return "This page needs WebGPU, which a browser offers only over HTTPS or from localhost.";
    }
    if (!navigator.gpu) {
        return "This page needs WebGPU, and this browser does not have it. Try a recent Chrome or Edge.";
    }
    if (!(await navigator.gpu.requestAdapter())) {
        return "This page needs WebGPU, and this browser has no graphics card for it. Is hardware acceleration off?";
    }
    if (!("promising" in WebAssembly)) {
        return "This page needs WebAssembly's promise integration (JSPI), and this browser does not have it. Try a recent Chrome or Edge.";
    }
    return undefined;
}

/**
 * The game takes every key. These stay the browser's: reloading, its tools, the address bar and zooming.
 * @param {KeyboardEvent} event
 */
function keepShortcuts(event) {
    const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey && /^[rl0=+-]$/i.test(event.key);
    if (isShortcut || event.code === "F5" || event.code === "F12") {
        event.stopPropagation();
    }
}

/** @returns {Promise<void>} */
async function start() {
    const lack = await findLack();
    if (lack) {
        return showEnd("failed", lack);
    }
    addEventListener("keydown", keepShortcuts, { capture: true });
    // A program that was told that the page is being left has finished.
    addEventListener("pageshow", (event) => event.persisted && location.reload());
    const main = WebAssembly.promising((await download()).exports.main);
    const exitCode = await main(0, 0);
    if (exitCode === 0) {
        showEnd("ended", "It has ended.");
    } else {
        showEnd("failed", lastWords() || `It ended with the exit code ${exitCode}.`);
    }
}

start().catch((fault) => {
    console.error(fault);
    // A panic says its message, and then traps.
    const isPanic = fault instanceof WebAssembly.RuntimeError && lastWords().startsWith("panicked");
    showEnd("failed", isPanic ? lastWords() : String(fault));
});
