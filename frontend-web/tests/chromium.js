// A headless Chromium with WebGPU drawn by the CPU, and our own server for it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const FLAGS = [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-webgpu-adapter=swiftshader",
    "--use-angle=swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
];

/** @type {(path: string) => string} */
export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The folder that `cargo web` has built. */
export const SITE = process.env.EVENFRAME_SITE ?? inCheckout("target/web");

/** @returns {Promise<import("playwright-core").Browser>} */
export function launch() {
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    return chromium.launch({ executablePath, args: FLAGS });
}

/** @returns {Promise<{ address: string, stop: () => void }>} */
export async function serve() {
    const command = process.env.EVENFRAME_WEB ?? inCheckout("frontend-web/target/debug/evenframe-web");
    const server = spawn(command, ["--serve", SITE, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
    const [line] = await Promise.race([
        once(createInterface(server.stdout), "line"),
        once(server, "exit").then(() => Promise.reject(new Error("the server has ended"))),
    ]);
    return { address: line.replace("Open ", ""), stop: () => server.kill() };
}
