//! The solver and snapshots, on the `pile` scene once it has landed.

use std::hint::black_box;

use divan::Bencher;
use divan::counter::BytesCount;
use sim_assets::scene::Scene;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::threads::Serial;
use sim_core::{OwnedWorld, internals};

fn pile() -> (OwnedWorld, Vec<u8>) {
    let scene = Scene::parse(include_str!("../../../scenes/pile.toml"), "pile.toml".as_ref()).unwrap();
    let mut region = HeapRegion::new(&scene.capacities().unwrap()).unwrap();
    scene.realise(&mut region).unwrap();
    let mut world = OwnedWorld::resume(region).unwrap();
    (0..120).for_each(|_| _ = world.tick(&Serial));
    let mut snapshot = vec![0; world.snapshot_bytes()];
    world.save(&mut snapshot).unwrap();
    (world, snapshot)
}

/// Items are contacts.
#[divan::bench(args = Simd::available())]
fn solver(bencher: Bencher<'_, '_>, simd: Simd) {
    let (mut world, _) = pile();
    world.set_simd(simd);
    bencher.counter(world.tick(&Serial).solved_contacts).bench_local(|| internals::solve(&mut world));
}

#[divan::bench(args = ["save", "restore", "hash", "plain copy"])]
fn snapshot(bencher: Bencher<'_, '_>, action: &str) {
    let (mut world, mut snapshot) = pile();
    let (bencher, source) = (bencher.counter(BytesCount::of_slice(&snapshot)), snapshot.clone());
    match action {
        "save" => bencher.bench_local(|| world.save(&mut snapshot)),
        "restore" => bencher.bench_local(|| world.restore(&snapshot)),
        "hash" => bencher.bench_local(|| world.hash()),
        _ => bencher.bench_local(|| black_box(&mut snapshot).copy_from_slice(&source)),
    }
}
