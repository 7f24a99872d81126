// Prints the hashes of the medley's WebAssembly module, whose path is the argument.
import { readFileSync } from "node:fs";

const { has_simd, play } = (await WebAssembly.instantiate(readFileSync(process.argv[2]))).instance.exports;
for (const isWide of [false, true]) {
  const hash = BigInt.asUintN(64, play(isWide)).toString(16).padStart(16, "0");
  console.log(`${hash} wasm32 ${isWide && has_simd() ? "portable" : "scalar"} × 1`);
}
