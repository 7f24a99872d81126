// The sample game, the viewer and `hello`, as their users meet them. `.ci/browser` builds what these need.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inCheckout, launch, serve } from "./chromium.js";
import { Visit } from "./visit.js";

const DESKTOP = process.env.EVENFRAME_DESKTOP ?? inCheckout("target/debug");
const scratch = mkdtempSync(join(tmpdir(), "evenframe-"));
let server;
let browser;

before(async () => {
    server = await serve();
    browser = await launch();
});

after(async () => {
    server?.stop();
    await browser?.close();
    rmSync(scratch, { recursive: true });
});

const visit = (t, path, prepare) => Visit.start(t, browser, server.address + path, prepare);

/** The last line that a program of the desktop's prints, as JSON. */
function onDesktop(program, ...options) {
    const printed = execFileSync(join(DESKTOP, program), [...options, "--json"], { encoding: "utf8" });
    return JSON.parse(printed.trim().split("\n").at(-1));
}

const gameOnDesktop = (...options) =>
    onDesktop("sample-game", "--no-render", "--config-dir", scratch, "--assets", scratch, ...options);

function readSave(text) {
    const player = text.slice(text.indexOf("[player]"));
    const value = (table, key) => JSON.parse(table.match(new RegExp(`^${key} = (.*)$`, "m"))[1]);
    return {
        ticks: value(text, "ticks"),
        yaw: value(player, "yaw"),
        position: value(player, "position"),
        home: value(player, "home"),
    };
}

const distance = (a, b) => Math.hypot(a[0] - b[0], a[2] - b[2]);

/** From a game that is running or loading. It leaves the game running. */
async function saveIn(game, slot) {
    await game.tap("Escape", "ArrowDown", "Enter", ...Array(slot - 1).fill("ArrowDown"), "Enter");
    return readSave(await game.stored(`sample-game/config/save-${slot}.toml`));
}

test("the game starts, moves with the keys, saves, and loads after the page is reloaded", async (t) => {
    const game = await visit(t, "sample-game/");
    await game.is("running");
    assert.equal(await game.page.title(), "Gem Rush");
    await game.frames(3);
    assert.ok((await game.look("title")).colours > 2000);

    await game.loads(() => game.page.keyboard.press("Enter"));
    await game.is("running");
    await game.page.keyboard.down("w");
    await game.plays(600);
    await game.page.keyboard.up("w");
    const saved = await saveIn(game, 1);
    const walked = distance(saved.position, saved.home);
    assert.ok(walked > 1, `it went ${walked} m`);
    await game.look("saved");

    // Back to the pause, into the settings, and up to the one that inverts the mouse.
    await game.tap("Escape", "ArrowDown", "ArrowDown", "Enter", "ArrowUp", "ArrowUp", "Enter", "Escape");
    await game.until(() => /invert_y = on/.test(localStorage.getItem("evenframe/sample-game/config/settings.txt")));

    await game.page.reload();
    await game.is("running");
    // Escape is pressed while it loads, so the game is paused in its first frame.
    await game.page.evaluate(() =>
        new MutationObserver((_, it) => [it.disconnect(), tap("Escape")]).observe(document.body, { attributes: true }),
    );
    await game.loads(() => game.tap("ArrowDown", "ArrowDown", "Enter", "Enter"));
    await game.is("running");
    await game.tap("ArrowDown", "Enter", "ArrowDown", "Enter");
    assert.deepEqual(readSave(await game.stored("sample-game/config/save-2.toml")), saved);

    // The setting was read again, so the same keys switch it off.
    await game.tap("Escape", "ArrowDown", "ArrowDown", "Enter", "ArrowUp", "ArrowUp", "Enter", "Escape");
    await game.until(() => /invert_y = off/.test(localStorage.getItem("evenframe/sample-game/config/settings.txt")));
    assert.deepEqual(game.said, []);
});

test("the game has sound, a mouse and a gamepad, and keeps a run that is left", async (t) => {
    const game = await visit(t, "sample-game/?save=left.toml", (page) =>
        page.addInitScript(() => {
            globalThis.pad = { index: 1, connected: true, mapping: "standard", buttons: [], axes: [0, 0, 0, 0] };
            navigator.getGamepads = () => [null, pad];
            globalThis.blocks = [];
            const { start } = AudioBufferSourceNode.prototype;
            AudioBufferSourceNode.prototype.start = function (when) {
                const { sampleRate, length } = this.buffer;
                blocks.push({
                    from: Math.round(when * sampleRate),
                    length,
                    peak: Math.max(...this.buffer.getChannelData(1)),
                });
                start.call(this, when);
            };
        }),
    );
    await game.is("running");
    await game.page.mouse.click(260, 40);
    await game.until(() => document.pointerLockElement);
    // As the browser does at Escape, which the game then hears of, and pauses.
    await game.page.evaluate(
        () =>
            new Promise((resolve) => {
                document.addEventListener("pointerlockchange", resolve);
                document.exitPointerLock();
            }),
    );
    await game.tap("ArrowDown", "Enter", "Enter");
    const start = readSave(await game.stored("sample-game/config/save-1.toml"));

    await game.tap("Escape", "Escape");
    await game.page.evaluate(() => pad.axes.splice(1, 1, -1));
    await game.plays(600);
    await game.page.evaluate(() => pad.axes.fill(0));
    const walked = await saveIn(game, 2);
    assert.ok(distance(walked.position, start.position) > 1);

    await game.tap("Escape", "Escape");
    await game.frames(3);
    await game.page.mouse.move(310, 40, { steps: 4 });
    await game.frames(3);
    assert.ok((await game.look("game")).colours > 2000);

    const blocks = await game.page.evaluate(() => blocks);
    const gaps = blocks.slice(1).map((block, at) => block.from - blocks[at].from - blocks[at].length);
    assert.ok(
        blocks.some((block) => block.peak > 0.01),
        "it is silent",
    );
    assert.ok(gaps.every((gap) => gap >= 0) && gaps.filter((gap) => gap === 0).length > gaps.length / 2);

    await game.page.goto(server.address);
    const left = readSave(await game.stored("sample-game/config/autosave-1.toml"));
    assert.ok(left.ticks > walked.ticks && left.yaw !== walked.yaw);
});

test("replays from the desktop end with its hashes, and nothing of ours allocates in a frame", async (t) => {
    // A whole game with nothing drawn, and the start of one in the canvas.
    for (const [name, query] of [
        ["whole", "no-render"],
        ["short", "screenshot=end.png"],
    ]) {
        const path = `target/browser/${name}.replay`;
        const desktop = gameOnDesktop("--replay", inCheckout(path));
        let download;
        const game = await visit(t, `sample-game/?replay=${path}&json&${query}`, async (page) => {
            download = name === "short" && page.waitForEvent("download");
        });
        await game.is("ended");
        const report = JSON.parse(game.printed.at(-1));
        t.diagnostic(
            `${name}: ${report.ticks} ticks, ${report.frames} frames, hash ${report.hash} on ${report.simd} and ${desktop.simd}`,
        );
        assert.deepEqual([report.hash, report.ticks, report.allocations], [desktop.hash, desktop.ticks, 0]);
        assert.ok(name === "whole" ? report.won : report.frames > 0 && report.foreign_allocations.wgpu > 0);
        if (download) {
            assert.equal(readFileSync(await (await download).path(), "latin1").slice(1, 4), "PNG");
        }
    }
});

test("a replay that is recorded in the page plays on the desktop", async (t) => {
    let download;
    const game = await visit(
        t,
        "sample-game/?autopilot&seed=7&ticks=2000&no-render&json&record=config/save-1.toml",
        async (page) => {
            download = page.waitForEvent("download");
        },
    );
    await game.is("ended");
    assert.equal(gameOnDesktop("--replay", await (await download).path()).hash, JSON.parse(game.printed.at(-1)).hash);
    assert.deepEqual(await game.page.evaluate(() => Object.keys(localStorage)), []);
});

test("the gallery shows each scene and each quality, and stands still while hidden", async (t) => {
    const viewer = await visit(t, "viewer/?scene=stacks");
    await viewer.is("running");
    for (const _ of readdirSync(inCheckout("scenes/gallery"))) {
        await viewer.tap("PageDown");
        await viewer.frames(3);
    }
    for (const quality of ["medium", "high"]) {
        await viewer.tap("KeyQ");
        await viewer.frames(3);
        assert.ok((await viewer.look(`gallery-${quality}`)).colours > 1000);
    }
    for (const isHidden of [true, false]) {
        const isPrinted = viewer.page.waitForEvent("console", (it) => it.text().startsWith("tick "));
        await viewer.page.evaluate((isHidden) => [tap("KeyH"), hide(isHidden)], isHidden);
        await Promise.all([isPrinted, sleep(1000)]);
    }
    assert.deepEqual(viewer.printed, [viewer.printed[0], viewer.printed[0]]);
    await viewer.frames(2);
    assert.deepEqual(viewer.said, []);
});

test("the viewer shows what is dropped on it, and goes on after a bad file", async (t) => {
    const write = (name, content) => {
        writeFileSync(join(scratch, name), content);
        return join(scratch, name);
    };
    const corners = new Float32Array([-1, 0, 0, 1, 0, 0, 0, 1, 0]);
    const model = {
        asset: { version: "2.0" },
        scenes: [{ nodes: [0] }],
        nodes: [{ mesh: 0 }],
        meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
        materials: [{ pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 } }],
        accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [-1, 0, 0], max: [1, 1, 0] }],
        bufferViews: [{ buffer: 0, byteLength: 36 }],
        buffers: [{ uri: "Corners%20A.bin", byteLength: 36 }],
    };
    const viewer = await visit(t, "viewer/?scene=terrain");
    await viewer.is("running");
    const before = await viewer.look("terrain");

    await viewer.drop(write("corners a.bin", corners), write("red.gltf", JSON.stringify(model)));
    await viewer.until(() => document.title === "red.gltf");
    await viewer.frames(3);
    assert.ok((await viewer.look("dropped")).red > before.red + 1000);

    execFileSync(join(DESKTOP, "sim"), ["cook", join(scratch, "red.gltf"), join(scratch, "red.cooked")]);
    await viewer.drop(join(scratch, "red.cooked"));
    await viewer.until(() => document.title === "red.cooked");

    await viewer.drop(write("<b>bad.toml", "[[body]]\nshap = 1"));
    await viewer.until(() => /<b>bad\.toml:2: .*shap/.test(document.getElementById("notices").textContent));
    await viewer.page.evaluate(() => document.getElementById("notices").replaceChildren());
    await viewer.frames(3);
    assert.ok((await viewer.look("refused")).red > before.red + 1000);

    const replay = join(scratch, "demo.replay");
    const { hash } = onDesktop("sim", "run", inCheckout("scenes/demo.toml"), "--ticks", "60", "--record", replay);
    await viewer.drop(replay);
    await viewer.until(() => document.title === "demo.replay");
    for (let tries = 0; tries < 60 && !viewer.printed.at(-1)?.startsWith("tick 60 "); tries++) {
        await viewer.tap("KeyH");
        await viewer.frames(3);
    }
    assert.equal(viewer.printed.at(-1), `tick 60 hash ${hash}`);
});

test("any game fills its page, under a bar of progress until it has loaded", async (t) => {
    let release;
    const isReleased = new Promise((resolve) => (release = resolve));
    const hello = await visit(t, "hello", (page) =>
        page.route("**/short.replay", (route) => isReleased.then(() => route.continue())),
    );
    await hello.until(() => document.getElementById("progress")?.value > 0.2);
    assert.ok(await hello.page.isVisible("#progress"));
    await hello.look("loading");
    release();
    await hello.is("running");
    assert.ok(!(await hello.page.isVisible("#progress")));
    for (const [width, height] of [
        [200, 333],
        [320, 180],
    ]) {
        await hello.page.setViewportSize({ width, height });
        await hello.until(
            (size) => `${["width", "height"].map((it) => document.querySelector("canvas")[it])}` === size,
            `${width},${height}`,
        );
    }
    await hello.plays(800);
    assert.ok((await hello.look("hello")).red > 200);
});

test("what stops a page is said plainly", async (t) => {
    const cases = [
        ["hello/", () => delete Navigator.prototype.gpu, /needs WebGPU, and this browser does not have it/],
        ["hello/", () => (GPU.prototype.requestAdapter = async () => null), /no graphics card/],
        ["hello/", () => delete WebAssembly.promising, /JSPI/],
        ["sample-game/?seed=<i>x", () => {}, /^error: invalid value '<i>x'/],
        ["sample-game/?replay=none", () => {}, /none: cannot read the replay: the page has no such file/],
        ["sample-game/?peer=localhost:7000", () => {}, /UDP/],
        ["sample-game/?no-render&plant-panic=3", () => {}, /as --plant-panic asks/],
    ];
    for (const [path, script, expected] of cases) {
        assert.match(await (await visit(t, path, (page) => page.addInitScript(script))).failure(), expected);
    }
    const cut = await visit(t, "hello/", (page) => page.route("**/*.wasm", (route) => route.fulfill({ status: 404 })));
    assert.match(await cut.failure(), /cannot download program_bg\.wasm/);
    await cut.look("failed");
});

test("a hidden page keeps its run, and a save that does not fit is refused and leaves the old one", async (t) => {
    const game = await visit(t, "sample-game/?save=unused.toml&utm_source=elsewhere");
    await game.is("running");
    await game.plays(300);
    await game.page.evaluate(() => [document.querySelector("canvas").blur(), hide(true)]);
    assert.ok(readSave(await game.stored("sample-game/config/autosave-1.toml")).ticks > 0);
    await game.page.evaluate(() => [hide(false), document.querySelector("canvas").focus()]);
    await game.tap("ArrowDown", "Enter", "Enter");
    const saved = readSave(await game.stored("sample-game/config/save-1.toml"));
    const mayLeave = () => game.page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
    assert.ok(await mayLeave());
    await game.page.evaluate(() => {
        for (let [key, length] = [0, 1 << 20]; length > 0; key++) {
            try {
                localStorage.setItem(key, "x".repeat(length));
            } catch {
                length >>= 1;
            }
        }
    });
    await game.tap("ArrowDown", "Enter");
    await game.until(() => /save-2\.toml: .*storage for this site is full/.test(document.body.textContent));
    assert.deepEqual(readSave(await game.stored("sample-game/config/save-1.toml")), saved);
    assert.ok(!(await mayLeave()));
});
