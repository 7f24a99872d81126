//! Hooks for this project's tests and benchmarks. Any release may change them.

use glam::Vec3;

use crate::lanes::Simd;
use crate::memory::state::State;
use crate::threads::team::ThreadTeam;
use crate::{World, physics};

/// Every available back end, and with the `doubled` feature the AVX-512 back end's source on AVX2 registers.
pub fn testable_back_ends() -> impl Iterator<Item = Simd> {
    Simd::testable()
}

/// Overwrites every state stream, to its full capacity and with its length, and all free room in the arenas.
pub fn scribble(world: &mut World<'_>, byte: u8) {
    world.visit_mut(&mut |stream| {
        stream.bytes.fill(byte);
        stream.len.into_iter().for_each(|len| *len = u32::from_ne_bytes([byte; 4]));
    });
    world.tables.scribble(byte);
    for arena in [&mut world.scratch, &mut world.frame, &mut world.draw] {
        arena.scribble(byte);
    }
}

/// Flips bit number `bit` of the live state. Returns false if there are not that many.
pub fn flip_live_bit(world: &mut World<'_>, bit: usize) -> bool {
    let mut bytes_to_skip = Some(bit / 8);
    world.visit_mut(&mut |stream| {
        for column in stream.extent.live(stream.len.map_or(1, |len| *len)).filter(|_| stream.extent.hashed) {
            let Some(skip) = bytes_to_skip else { return };
            bytes_to_skip = skip.checked_sub(column.len());
            if bytes_to_skip.is_none() {
                stream.bytes[column.start + skip] ^= 1 << (bit % 8);
            }
        }
    });
    bytes_to_skip.is_none()
}

/// Hands `change` the live bytes of one stream or column of the engine's, chosen by `pick`, and the size of its elements.
pub fn alter_stream(world: &mut World<'_>, pick: u32, change: &mut dyn FnMut(&mut [u8], usize)) {
    let mut count = 0_u32;
    world.visit(crate::StreamName::ROOT, &mut |it| count += if it.is_blank() { 0 } else { it.extent.columns as u32 });
    let mut left = Some(pick % count);
    world.visit_mut(&mut |stream| {
        let len = stream.len.map_or(stream.bytes.iter().any(|&byte| byte != 0).into(), |len| *len);
        for column in stream.extent.live(len).filter(|_| len > 0) {
            if left == Some(0) {
                change(&mut stream.bytes[column], stream.extent.element_bytes);
            }
            left = left.and_then(|it| it.checked_sub(1));
        }
    });
}

/// Hands `rewrite` the length and the words of the stream with this name.
#[cfg(feature = "std")]
pub fn rewrite_stream(world: &mut World<'_>, name: &str, mut rewrite: impl FnMut(&mut u32, &mut [u32])) {
    let mut is_named = std::collections::VecDeque::new();
    world.visit(crate::StreamName::ROOT, &mut |stream| is_named.push_back(std::format!("{}", stream.name) == name));
    assert!(is_named.contains(&true), "no stream is called {name}");
    world.visit_mut(&mut |stream| {
        if is_named.pop_front() == Some(true) {
            rewrite(stream.len.unwrap_or(&mut 1), bytemuck::cast_slice_mut(stream.bytes));
        }
    });
}

/// Moves the simulated particles by one tick, without retiring or emitting any.
#[cfg(feature = "particles")]
pub fn integrate_particles(world: &mut World<'_>) {
    let simd = world.simd();
    world.particles.integrate_simulated(&world.physics, &ThreadTeam::alone(simd));
}

/// Runs the solver alone: the integration of the awake bodies, and whatever contacts there are.
pub fn solve(world: &mut World<'_>) {
    let simd = world.simd();
    physics::solve_alone(&mut world.physics, &mut world.scratch, &ThreadTeam::alone(simd));
    world.scratch.rewind();
}

/// Finds contacts without solving them, and calls `each` with every point's normal and separation. The normal points
/// away from the body `from`.
pub fn find_contacts(world: &mut World<'_>, from: physics::BodyId, each: &mut dyn FnMut(Vec3, f32)) {
    let simd = world.simd();
    physics::find_contacts_alone(&mut world.physics, &mut world.scratch, &ThreadTeam::alone(simd), from, each);
    world.scratch.rewind();
}

/// Panics, naming the fault, unless all holds that an import checks.
pub fn check_invariants(world: &World<'_>) {
    world.check_invariants().unwrap_or_else(|fault| panic!("{fault}"));
}

/// Gives a whole export that has been altered its length and checksum again, so that the damage reaches what lies behind them.
pub fn mend_export(export: &mut [u8]) {
    if export.len() >= crate::export::HEADER_BYTES {
        crate::export::seal(export, 0);
    }
}

/// Blends one local pose into another. Each 16 nodes take ten blocks: translation, scale and rotation.
#[cfg(feature = "animation")]
pub fn blend_poses(simd: Simd, pose: &mut [crate::lanes::Block], other: &[crate::lanes::Block], fraction: f32) {
    use crate::animation::pose;
    use crate::lanes::dispatch;
    let shape = pose::Shape::new(pose.len() / pose::NODE_BLOCKS * 16, 0);
    dispatch!(simd, pose::blend(shape, pose, other, fraction));
}
