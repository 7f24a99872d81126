// The program's files. What it writes is kept in `localStorage`, the one store that a closing page can still write to.

const DOWNLOADS = "downloads/";
/** How long the browser has to take a download. */
const DOWNLOAD_MILLISECONDS = 60_000;
/** A call takes only so many arguments. */
const CHUNK_BYTES = 8192;

/** Those that came with the page or were dropped on it. @type {Map<string, Uint8Array>} */
const given = new Map();
/** @type {Map<number, { bytes: Uint8Array, length: number }>} */
const opened = new Map();
let nextHandle = 0;
let prefix = "";

/** @param {string} start Of each key, so that the games of one server keep apart. */
export function keepFilesUnder(start) {
    prefix = start;
}

/**
 * @param {string} path
 * @param {Uint8Array} bytes
 */
export function addFile(path, bytes) {
    given.set(plain(path), bytes);
}

/**
 * @param {string} path
 * @returns {string} The same for every spelling of it.
 */
function plain(path) {
    /** @type {string[]} */
    const parts = [];
    for (const part of path.split("/").filter((it) => it && it !== ".")) {
        if (part === "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    return parts.join("/");
}

/**
 * An entry is the time of writing, a colon, and a character for each byte.
 * @param {string} path
 * @returns {{ milliseconds: number, text: string } | undefined}
 */
function findStored(path) {
    try {
        const entry = localStorage.getItem(prefix + plain(path));
        const colon = entry?.indexOf(":") ?? -1;
        return entry === null ? undefined : { milliseconds: parseInt(entry, 10) || 0, text: entry.slice(colon + 1) };
    } catch {
        // The user has forbidden storage, so there is none. Writing says so.
        return undefined;
    }
}

/**
 * In any letter case if only one fits, since content is mostly made where that makes no difference.
 * @param {string} path
 * @returns {Uint8Array | undefined}
 */
function findGiven(path) {
    const name = plain(path);
    const alike = given.has(name) ? [name] : [...given.keys()].filter((it) => it.toLowerCase() === name.toLowerCase());
    return alike.length === 1 ? given.get(alike[0]) : undefined;
}

/** @type {(path: string) => number} */
export const size = (path) => (findStored(path)?.text ?? findGiven(path))?.length ?? -1;

/** @type {(path: string) => number} */
export const modifiedMilliseconds = (path) => findStored(path)?.milliseconds ?? 0;

/**
 * @param {string} path
 * @param {Uint8Array} bytes
 * @returns {string | undefined} Why not, if it could not be written. The old file is then as it was.
 */
export function store(path, bytes) {
    const name = plain(path);
    if (name.startsWith(DOWNLOADS)) {
        const link = document.createElement("a");
        link.href = URL.createObjectURL(new Blob([bytes.slice()], { type: "application/octet-stream" }));
        link.download = name.slice(name.lastIndexOf("/") + 1);
        link.click();
        setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MILLISECONDS);
        return undefined;
    }
    let entry = `${Date.now()}:`;
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
        entry += String.fromCharCode(...bytes.subarray(at, at + CHUNK_BYTES));
    }
    try {
        localStorage.setItem(prefix + name, entry);
        return undefined;
    } catch (fault) {
        const isFull = fault instanceof DOMException && fault.name === "QuotaExceededError";
        return isFull ? "the browser's storage for this site is full" : "the browser lets this site store nothing";
    }
}

/** @type {(bytes: Uint8Array) => number} */
function handleFor(bytes) {
    opened.set(nextHandle, { bytes, length: bytes.length });
    return nextHandle++;
}

/** @type {(handle: number) => { bytes: Uint8Array, length: number }} */
const fileOf = (handle) => /** @type {{ bytes: Uint8Array, length: number }} */ (opened.get(handle));

/** @type {(path: string) => number} */
export function open(path) {
    const text = findStored(path)?.text;
    const bytes = text === undefined ? findGiven(path) : Uint8Array.from(text, (it) => it.charCodeAt(0));
    return bytes ? handleFor(bytes) : -1;
}

/** @type {() => number} */
export const openScratch = () => handleFor(new Uint8Array());

/** @type {(handle: number) => number} */
export const lengthOf = (handle) => fileOf(handle).length;

/** @type {(handle: number, at: number, into: Uint8Array) => number} */
export function readAt(handle, at, into) {
    const { bytes, length } = fileOf(handle);
    const part = bytes.subarray(at, Math.min(length, at + into.length));
    into.set(part);
    return part.length;
}

/** @type {(handle: number, at: number, bytes: Uint8Array) => void} */
export function writeAt(handle, at, bytes) {
    const file = fileOf(handle);
    file.length = Math.max(file.length, at + bytes.length);
    if (file.length > file.bytes.length) {
        const larger = new Uint8Array(2 * file.length);
        larger.set(file.bytes);
        file.bytes = larger;
    }
    file.bytes.set(bytes, at);
}

/** @param {number} handle */
export function close(handle) {
    opened.delete(handle);
}

/** About what a save of the sample game takes. */
const LAST_WRITE_LENGTH = 200_000;

// What a game writes as its page is left would be lost with no word if it did not fit, so the browser asks first.
addEventListener("beforeunload", (event) => {
    const key = "evenframe-room";
    try {
        localStorage.setItem(key, " ".repeat(LAST_WRITE_LENGTH));
        localStorage.removeItem(key);
    } catch {
        event.preventDefault();
    }
});
