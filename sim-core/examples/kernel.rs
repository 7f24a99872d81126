//! A SIMD kernel of your own, written once: it runs on the widest back end that the CPU has, with the same bits on each.

use sim_core::Random;
use sim_core::glam::Vec3;
use sim_core::lanes::{Block, Kernel, Lanes, Mask, Simd, Vec3s, offsets};

/// A blast hurts what is near it, and counts what it reached. A block is 16 values, whatever the back end's width.
struct Blast<'a> {
    centre: Vec3,
    radius: f32,
    positions: &'a [[Block; 3]],
    health: &'a mut [Block],
}

impl Kernel for Blast<'_> {
    type Output = u32;

    // Without this, it is compiled without the wide instructions.
    #[inline(always)]
    fn run<L: Lanes>(self) -> u32 {
        let (centre, radius, mut reached) = (Vec3s::<L>::splat(self.centre), L::splat(self.radius), 0);
        for (positions, health) in self.positions.iter().zip(self.health) {
            for lane in offsets::<L>() {
                let distance = (Vec3s::get(positions, lane) - centre).length();
                let is_reached = distance.lt(radius);
                let damage = L::select(is_reached, (radius - distance) / radius * 100.0, L::zero());
                health.set(lane, (health.get::<L>(lane) - damage).max(L::zero()));
                // Count across lanes, but never add floats across them: that sum would depend on the width.
                reached += is_reached.bits().count_ones();
            }
        }
        reached
    }
}

fn main() {
    let mut random = Random::new(0);
    let mut block = || Block(std::array::from_fn(|_| random.range(-20.0, 20.0)));
    let positions: Vec<_> = (0..1000).map(|_| [block(), block(), block()]).collect();

    let blast_on = |simd: Simd| {
        let mut health = vec![Block([80.0; 16]); positions.len()];
        let reached = simd.run(Blast { centre: Vec3::ONE, radius: 12.0, positions: &positions, health: &mut health });
        (reached, Vec::from_iter(health.iter().flat_map(|block| block.0.map(f32::to_bits))))
    };
    for simd in Simd::available() {
        let result = blast_on(simd);
        assert!(result == blast_on(Simd::SCALAR));
        println!("{simd:>8}: {} of {} were reached, with the same bits as on scalar", result.0, result.1.len());
    }
}
