// Fetches the program and its files, under the bar of progress.

import { setProgramName } from "./console.js";
import { addFile, keepFilesUnder } from "./files.js";
import { showDownload } from "./screen.js";

/** @typedef {{ name: string, programBytes: number, files: { path: string, bytes: number }[] }} Manifest */

/**
 * @param {string} path
 * @returns {Promise<Response>}
 */
async function get(path) {
    const response = await fetch(new URL(path.split("/").map(encodeURIComponent).join("/"), import.meta.url));
    if (!response.ok) {
        throw new Error(`cannot download ${path}: the server answers ${response.status}`);
    }
    return response;
}

/** @returns {Promise<{ exports: Record<string, Function>, bindings: any }>} The program, ready to run. */
export async function download() {
    /** @type {Manifest} */
    const manifest = await (await get("manifest.json")).json();
    setProgramName(manifest.name);
    keepFilesUnder(`evenframe/${manifest.name}/`);

    // The sizes are the manifest's, since a server that compresses gives others.
    const total = manifest.files.reduce((sum, file) => sum + file.bytes, manifest.programBytes);
    let received = 0;
    /** @type {(path: string, type: string) => Promise<Response>} */
    const counted = async (path, type) => {
        const counter = new TransformStream({
            transform(chunk, stream) {
                received += chunk.length;
                showDownload(received / total);
                stream.enqueue(chunk);
            },
        });
        return new Response((await get(path)).body?.pipeThrough(counter), { headers: { "Content-Type": type } });
    };
    const [bindings, module] = await Promise.all([
        import(new URL("program.js", import.meta.url).href),
        WebAssembly.compileStreaming(counted("program_bg.wasm", "application/wasm")),
        ...manifest.files.map(async ({ path }) => {
            const response = await counted(`files/${path}`, "application/octet-stream");
            addFile(path, new Uint8Array(await response.arrayBuffer()));
        }),
    ]);
    return { exports: await bindings.default({ module_or_path: module }), bindings };
}
