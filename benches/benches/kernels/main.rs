//! The kernels, each beside a peer. Run `cargo bench -p benches`, with a filter after `--` for only some.

mod integration;
mod memory;
mod settled;

fn main() {
    divan::main();
}
