// Times a scene of boxes in Evenframe and in rapier's npm package, by turns in one page.
//
// node bench/pile.js [ROUNDS] [SCENE]

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { inCheckout, launch, serve } from "../tests/chromium.js";

/** @typedef {{ tick: () => void, meanHeight: () => number, free: () => void }} Contender */
/** @typedef {{ mean: number, median: number, height: number }} Run */
/** @typedef {[number, number, number]} Triple */
/**
 * @typedef {object} Box
 * @property {boolean} isStatic
 * @property {Triple} halfExtents
 * @property {Triple} position
 * @property {[...Triple, number]} rotation
 * @property {number} density
 * @property {number} friction
 * @property {number} restitution
 */

/**
 * It runs in the page.
 * @param {{ text: string, rounds: number, folder: string }} given
 * @returns {Promise<{ about: string, ours: Run[], theirs: Run[] }>}
 */
async function contest({ text, rounds, folder }) {
    const { TimedScene } = (await (await import(`${folder}download.js`)).download()).bindings;
    /** @type {typeof import("@dimforge/rapier3d-simd-compat")} */
    const rapier = await import(`${folder}rapier.mjs`);
    await rapier.init();
    const described = new TimedScene(text);
    /** @type {{ ticks: number, tickSeconds: number, gravity: Triple, sleeps: boolean, simd: string, boxes: Box[] }} */
    const scene = JSON.parse(described.describe());
    described.free();

    /** @type {() => Contender} */
    const makeRapier = () => {
        const world = new rapier.World(new rapier.Vector3(...scene.gravity));
        world.timestep = scene.tickSeconds;
        // As many sub-steps as ours takes, which is also its default.
        world.numSolverIterations = 4;
        const bodies = scene.boxes.map((box) => {
            const kind = box.isStatic ? rapier.RigidBodyDesc.fixed() : rapier.RigidBodyDesc.dynamic();
            kind.setTranslation(...box.position).setRotation(new rapier.Quaternion(...box.rotation));
            const body = world.createRigidBody(kind.setCanSleep(scene.sleeps));
            const shape = rapier.ColliderDesc.cuboid(...box.halfExtents).setDensity(box.density);
            world.createCollider(shape.setFriction(box.friction).setRestitution(box.restitution), body);
            return body;
        });
        const moving = bodies.filter((body) => body.isDynamic());
        return {
            // `world.step` does this, and then walks every body and collider in JavaScript.
            tick: () =>
                world.physicsPipeline.step(
                    world.gravity,
                    world.integrationParameters,
                    world.islands,
                    world.broadPhase,
                    world.narrowPhase,
                    world.bodies,
                    world.colliders,
                    world.softBodies,
                    world.impulseJoints,
                    world.multibodyJoints,
                    world.ccdSolver,
                ),
            meanHeight: () => moving.reduce((sum, body) => sum + body.translation().y, 0) / moving.length,
            free: () => world.free(),
        };
    };

    /** @type {(contender: Contender) => Promise<Run>} */
    const time = async (contender) => {
        const times = Array.from({ length: scene.ticks }, () => {
            const start = performance.now();
            contender.tick();
            return performance.now() - start;
        });
        const [mean, height] = [times.reduce((a, b) => a + b) / times.length, contender.meanHeight()];
        contender.free();
        await new Promise((resolve) => setTimeout(resolve));
        return { mean, median: times.sort((a, b) => a - b)[times.length >> 1], height };
    };

    /** @type {Run[][]} */
    const [ours, theirs] = [[], []];
    for (let round = 0; round <= rounds; round++) {
        ours.push(await time(new TimedScene(text)));
        theirs.push(await time(makeRapier()));
    }
    const about = `${scene.boxes.length} bodies, ${scene.ticks} ticks; ours on ${scene.simd}, rapier ${rapier.version()}`;
    // In the first round the browser is still optimising both.
    return { about, ours: ours.slice(1), theirs: theirs.slice(1) };
}

/** @type {(runs: Run[], key: keyof Run) => number} */
const middle = (runs, key) => runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];

const [rounds = "5", path = inCheckout("scenes/pile.toml")] = process.argv.slice(2);
const [server, browser] = [await serve(), await launch()];
try {
    const [page, folder] = [await browser.newPage(), `${server.address}bench-browser/`];
    const rapier = fileURLToPath(import.meta.resolve("@dimforge/rapier3d-simd-compat"));
    await page.route("**/rapier.mjs", (route) => route.fulfill({ path: rapier, contentType: "text/javascript" }));
    // The page would run its `main`, which has nothing to do.
    await page.route("**/start.js", (route) => route.fulfill({ body: "", contentType: "text/javascript" }));
    await page.goto(folder);
    const given = { text: readFileSync(path, "utf8"), rounds: Number(rounds), folder };
    const { about, ours, theirs } = await page.evaluate(contest, given);
    console.log(`Chromium ${browser.version()}; ${about}; the median of ${rounds} rounds\n`);
    console.log("| | Evenframe | rapier | Ratio |\n|---|---|---|---|");
    for (const key of /** @type {const} */ (["mean", "median", "height"])) {
        const [a, b] = [middle(ours, key), middle(theirs, key)];
        const label = key === "height" ? "Mean height at the end, m" : `The ${key} tick, ms`;
        console.log(`| ${label} | ${a.toFixed(2)} | ${b.toFixed(2)} | ${(b / a).toFixed(2)} |`);
    }
    if (!(Math.abs(middle(theirs, "height") / middle(ours, "height") - 1) < 0.1)) {
        throw new Error("the two have not done the same work");
    }
} finally {
    await browser.close();
    server.stop();
}
