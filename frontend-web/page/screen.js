// What the page shows around the canvas: progress, notices, and how it ended. The program's words are only ever text.

const NOTICE_MILLISECONDS = 8000;
const MOST_NOTICES = 4;
/** The share of the first bar that is the download's. */
const DOWNLOAD_SHARE = 0.5;

/** @type {(id: string) => HTMLElement} */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const bar = /** @type {HTMLProgressElement} */ (element("progress"));
const { dataset } = document.body;

element("again").addEventListener("click", () => location.reload());

/** @param {string} title */
export function setTitle(title) {
    document.title = title;
}

/** @param {number} share */
export function showDownload(share) {
    bar.value = DOWNLOAD_SHARE * share;
}

/** @param {number} share */
export function showProgress(share) {
    if (dataset.state === "starting") {
        bar.value = Math.max(bar.value, DOWNLOAD_SHARE + (1 - DOWNLOAD_SHARE) * share);
    } else {
        dataset.state = "loading";
        bar.value = share;
    }
}

export function showCanvas() {
    if (dataset.state !== "running") {
        dataset.state = "running";
    }
}

/** @param {string} text */
export function showNotice(text) {
    const [notices, notice] = [element("notices"), document.createElement("p")];
    notice.textContent = text;
    notices.replaceChildren(...[...notices.children, notice].slice(-MOST_NOTICES));
    setTimeout(() => notice.remove(), NOTICE_MILLISECONDS);
}

/**
 * @param {"ended" | "failed"} state
 * @param {string} text
 */
export function showEnd(state, text) {
    // It may hold the cursor, or fill the screen.
    document.querySelector("canvas")?.remove();
    element("message").textContent = text;
    [...element("notices").children].find((notice) => notice.textContent === text)?.remove();
    dataset.state = state;
}
