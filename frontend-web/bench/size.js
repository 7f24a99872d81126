// Prints how much each page downloads, apart from its `--files`: as it is, and as a server would compress it.
//
// node bench/size.js NAME...

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { SITE } from "../tests/chromium.js";

/** @type {(files: Uint8Array[]) => string} */
const megabytes = (files) => (files.reduce((sum, file) => sum + file.length, 0) / 1e6).toFixed(2);

console.log("| Page | MB | With gzip | With Brotli |\n|---|---|---|---|");
for (const name of process.argv.slice(2)) {
    const entries = readdirSync(join(SITE, name), { withFileTypes: true }).filter((it) => it.isFile());
    const files = entries.map((it) => readFileSync(join(SITE, name, it.name)));
    const forms = [files, files.map((it) => gzipSync(it)), files.map((it) => brotliCompressSync(it))];
    console.log(`| \`${name}\` | ${forms.map(megabytes).join(" | ")} |`);
}
