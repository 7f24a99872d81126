//! Sets a `cfg` for each x86 back end that is to be built, and `cfg(unoptimised)` where speed is not the aim.
//!
//! That keeps the larger steps of a kernel from being forced inline. At `opt-level = 0` every inlined temporary has a
//! stack slot of its own, and a whole kernel would need megabytes. A build for size is spared the copies, unless it has an
//! x86 back end, whose instructions reach only inlined code.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised, loom, avx2, avx512, doubled)");
    let is_x86 = var("CARGO_CFG_TARGET_ARCH").is_ok_and(|name| name == "x86_64");
    let is_built = |name: &&str| is_x86 && var(format!("CARGO_FEATURE_{}", name.to_uppercase())).is_ok();
    let back_ends = Vec::from_iter(["avx2", "avx512", "doubled"].into_iter().filter(is_built));
    back_ends.iter().for_each(|name| println!("cargo::rustc-cfg={name}"));
    let level = var("OPT_LEVEL").unwrap_or_default();
    if level == "0" || (matches!(&*level, "s" | "z") && back_ends.is_empty()) {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
