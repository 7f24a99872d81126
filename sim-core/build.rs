//! Sets `cfg(unoptimised)` at `opt-level = 0`, and a `cfg` for each x86 back end that is to be built.
//!
//! An unoptimised build gives every inlined temporary a stack slot of its own, and a whole kernel would need megabytes.
//! So the larger steps of a kernel are forced inline only when the optimiser is on.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised, loom, avx2, avx512, doubled)");
    if var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
    let is_x86 = var("CARGO_CFG_TARGET_ARCH").is_ok_and(|name| name == "x86_64");
    for back_end in ["avx2", "avx512", "doubled"] {
        if is_x86 && var(format!("CARGO_FEATURE_{}", back_end.to_uppercase())).is_ok() {
            println!("cargo::rustc-cfg={back_end}");
        }
    }
}
