//! Sets `cfg(unoptimised)` at `opt-level = 0`.
//!
//! Such a build gives every inlined temporary a stack slot of its own, and a whole kernel would need megabytes. So the
//! larger steps of a kernel are forced inline only when the optimiser is on.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised, loom)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
