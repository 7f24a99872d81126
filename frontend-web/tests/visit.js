// One visit to a page, with storage of its own.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

/** Everything is drawn by the CPU, on a machine that may be busy. */
export const PATIENCE = 120_000;

export class Visit {
    /** What the program has printed, and what it has said. */
    printed = [];
    said = [];
    faults = [];

    static async start(t, browser, address, prepare = async () => {}) {
        const context = await browser.newContext({ viewport: { width: 320, height: 180 } });
        context.setDefaultTimeout(PATIENCE);
        const visit = Object.assign(new Visit(), { page: await context.newPage() });
        visit.page.on("console", (it) => ({ log: visit.printed, warning: visit.said })[it.type()]?.push(it.text()));
        visit.page.on("pageerror", (fault) => visit.faults.push(fault));
        t.after(async () => {
            await context.close();
            assert.deepEqual(visit.faults, []);
        });
        await visit.page.addInitScript(() => {
            globalThis.states = [];
            const note = (changes) => states.push(...changes.map((it) => it.target.dataset.state));
            new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-state"] });
            globalThis.tap = (...codes) => {
                for (const [code, type] of codes.flatMap((it) => ["keydown", "keyup"].map((type) => [it, type]))) {
                    document.querySelector("canvas").dispatchEvent(new KeyboardEvent(type, { code, key: code }));
                }
            };
            // A browser under automation never hides a page itself.
            globalThis.hide = (isHidden) => {
                Object.defineProperty(document, "hidden", { value: isHidden, configurable: true });
                Object.defineProperty(document, "visibilityState", {
                    value: isHidden ? "hidden" : "visible",
                    configurable: true,
                });
                document.dispatchEvent(new Event("visibilitychange"));
            };
            globalThis.pictures = 0;
            globalThis.played = 0;
            let last = performance.now();
            const { getCurrentTexture } = GPUCanvasContext.prototype;
            GPUCanvasContext.prototype.getCurrentTexture = function () {
                pictures++;
                played += Math.min(performance.now() - last, 100);
                last = performance.now();
                return getCurrentTexture.call(this);
            };
        });
        await prepare(visit.page);
        await visit.page.goto(address, { waitUntil: "commit" });
        return visit;
    }

    async until(isDone, argument) {
        const hasFailed = this.page.waitForSelector("[data-state=failed]", { state: "attached" });
        await Promise.race([
            this.page.waitForFunction(isDone, argument, { polling: 20 }),
            hasFailed.then(async () => assert.fail(await this.message())),
        ]);
    }

    async is(state) {
        await this.until((state) => document.body?.dataset.state === state, state);
    }

    async failure() {
        await this.page.waitForSelector("[data-state=failed]", { state: "attached" });
        return this.message();
    }

    message() {
        return this.page.textContent("#message");
    }

    /** Waits until the program has begun this many more. */
    async frames(count) {
        await this.until((goal) => pictures >= goal, count + (await this.page.evaluate(() => pictures)));
    }

    /** Waits for this much of the game's time, which makes up only so much of a slow frame. */
    async plays(milliseconds) {
        await this.frames(1);
        await this.until((goal) => played >= goal, milliseconds + (await this.page.evaluate(() => played)));
    }

    /** Taps each in turn, with no frame between its press and its release. */
    async tap(...codes) {
        await this.page.evaluate((codes) => tap(...codes), codes);
    }

    /** Waits until what `act` does has made the program load something. */
    async loads(act) {
        await this.page.evaluate(() => states.splice(0));
        await act();
        await this.until(() => states.includes("loading"));
    }

    async stored(key) {
        await this.until((key) => localStorage.getItem(key), `evenframe/${key}`);
        return this.page.evaluate((key) => localStorage.getItem(key).replace(/^\d+:/, ""), `evenframe/${key}`);
    }

    /** As from a file manager. */
    async drop(...files) {
        const session = await this.page.context().newCDPSession(this.page);
        for (const type of ["dragEnter", "dragOver", "drop"]) {
            const data = { items: [], files, dragOperationsMask: 1 };
            await session.send("Input.dispatchDragEvent", { type, x: 100, y: 100, data });
        }
    }

    /** The pixels that the browser shows. With `EVENFRAME_PICTURES`, they are kept in that folder. */
    async look(name) {
        const folder = process.env.EVENFRAME_PICTURES;
        if (folder) {
            mkdirSync(folder, { recursive: true });
        }
        const png = await this.page.screenshot({ path: folder && join(folder, `${name}.png`) });
        return this.page.evaluate(async (text) => {
            const image = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (it) => it.charCodeAt(0))]));
            const paper = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
            paper.drawImage(image, 0, 0);
            const { data } = paper.getImageData(0, 0, image.width, image.height);
            const isRed = (at) => data[at] > 100 && data[at] > 2 * Math.max(data[at + 1], data[at + 2]);
            const starts = Array.from({ length: data.length / 4 }, (_, pixel) => 4 * pixel);
            return { colours: new Set(new Uint32Array(data.buffer)).size, red: starts.filter(isRed).length };
        }, png.toString("base64"));
    }
}
