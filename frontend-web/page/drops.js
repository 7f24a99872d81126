// Files and folders that are dropped on the page. They are read here, and go to no server.

import { say } from "./console.js";
import { addFile } from "./files.js";

/** @type {string[]} */
const untold = [];
let drops = 0;

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, File][]>} Each file in it, with its path.
 */
async function list(entry) {
    if (entry.isFile) {
        const source = /** @type {FileSystemFileEntry} */ (entry);
        return [[entry.fullPath, await new Promise((resolve, reject) => source.file(resolve, reject))]];
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @type {[string, File][]} */
    const files = [];
    for (;;) {
        /** @type {FileSystemEntry[]} */
        const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
        if (some.length === 0) {
            return files;
        }
        files.push(...(await Promise.all(some.filter((it) => !it.name.startsWith(".")).map(list))).flat());
    }
}

/**
 * Each drop has a folder of its own, so that a model never finds another's textures.
 * @param {DataTransfer} transfer
 */
async function take(transfer) {
    const folder = `dropped-${++drops}`;
    // The items are gone after the first wait.
    const lists = [...transfer.items].map((item) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry ? list(entry) : /** @type {[string, File][]} */ (file ? [[`/${file.name}`, file]] : []);
    });
    const read = (await Promise.all(lists)).flat().map(async ([path, file]) => {
        addFile(folder + path, new Uint8Array(await file.arrayBuffer()));
        return folder + path;
    });
    untold.push(...(await Promise.all(read)));
    document.querySelector("canvas")?.focus();
}

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
    // Left to itself, the browser would open the file in the game's place.
    event.preventDefault();
    if (event.dataTransfer) {
        take(event.dataTransfer).catch((fault) => say(`warning: cannot read what was dropped: ${fault}`));
    }
});

/** @returns {string | undefined} */
export function nextDropped() {
    return untold.shift();
}
