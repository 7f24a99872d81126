//! The kernels, each beside a peer. Run `cargo bench -p benches`, with a filter after `--` for only some.

mod culling;
mod integration;
mod loading;
mod memory;
mod poses;
mod settled;
mod steering;

fn main() {
    divan::main();
}
