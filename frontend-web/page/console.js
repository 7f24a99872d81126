// What stands in for the command line, standard output and standard error.

import { showNotice } from "./screen.js";

let programName = "";
let last = "";

/** @param {string} name */
export function setProgramName(name) {
    programName = name;
}

/** @returns {string[]} */
export function commandLine() {
    const query = [...new URLSearchParams(location.search)];
    const option = (/** @type {string} */ name, /** @type {string} */ value) =>
        value ? `--${name}=${value}` : `--${name}`;
    return [programName, ...query.map(([name, value]) => (name ? option(name, value) : value))];
}

/** @param {string} line */
export function print(line) {
    console.log(line);
}

/** @param {string} line */
export function say(line) {
    last = line;
    console.warn(line);
    showNotice(line);
}

/** @param {string} cause */
export function noteFailure(cause) {
    last = cause;
}

/** @returns {string} What a program that has failed gave as the cause. */
export function lastWords() {
    return last;
}
