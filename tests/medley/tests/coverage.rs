//! The medley is a fair test only if it uses everything.

use sim_core::lanes::{Block, Simd};
use sim_core::threads::Serial;
use sim_core::{Capacity, SIMULATION_REVISION};

#[test]
fn it_uses_every_capacity_and_a_change_of_its_bits_raises_the_simulation_revision() {
    // Add a line for each revision that changes it, and never edit an old one.
    const PINNED: &[(u32, u64)] = &[
        (5, 0x3851_5c1f_c9db_52fc),
        (6, 0x7bee_58e9_8ebc_1a39),
        (7, 0x2321_980b_e540_a81f),
        (8, 0x4199_11c4_dec7_5352),
        (9, 0x0a11_d1ca_a4f9_d055),
        (10, 0xceea_95ff_8da1_5598),
    ];
    let mut memory = vec![Block::default(); medley::MEMORY_BYTES.div_ceil(64)];
    let (world, _) = medley::play(bytemuck::cast_slice_mut(&mut memory), Simd::widest(), &Serial).unwrap();
    // Static bodies have no mark, since less room for them is no less room.
    let marks = world.high_water_marks().with_static_bodies(1);
    let unused = Vec::from_iter(Capacity::ALL.iter().filter(|&&it| marks.get(it) == 0));
    assert!(unused.is_empty() && world.ticks() == 1000, "{unused:?}");
    let (hash, (revision, pinned)) = (world.hash(), PINNED[PINNED.len() - 1]);
    assert!(hash == pinned && revision <= SIMULATION_REVISION, "raise SIMULATION_REVISION and pin {hash:#018x}");
}
