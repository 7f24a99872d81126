//! Whether removing things costs in proportion to their number.

use std::time::Instant;

use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, BodyId, CharacterDef, JointDef, Physics, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

use crate::table::{self, Target};
use crate::{Failure, median};

const FEW: u32 = 1_000;
const MANY: u32 = 10_000;
/// For each round, since one removal is too short to trust.
const SAMPLES: u32 = 5;
/// Bodies in a row. Each but the first is tied to the one before it.
const ROW: u32 = 10;

#[derive(Clone, Copy, PartialEq)]
enum Crowd {
    Jointed,
    /// Each ignores its neighbours.
    Ignoring,
    /// The same, but the pairs are removed and the bodies stay.
    IgnoredPairs,
    Characters,
}

pub fn compare(rounds: u32, simd: Simd) -> Result<(), Failure> {
    table::head_of_pairs("Removing things one by one, in the order in which they were made");
    for (crowd, name) in [
        (Crowd::Jointed, "10,000 jointed bodies"),
        (Crowd::Ignoring, "10,000 bodies in ignored pairs"),
        (Crowd::IgnoredPairs, "Only the ignored pairs of 10,000"),
        (Crowd::Characters, "10,000 characters"),
    ] {
        let mut samples = Vec::new();
        for _ in 0..rounds * SAMPLES {
            samples.push([crowd.removal_ms(MANY, simd)?, crowd.removal_ms(FEW, simd)?]);
        }
        let [many, few] = [0, 1].map(|at| median(samples.iter().map(|times| times[at])));
        table::pair((name, many), ("1,000", few), "ms", Target::None);
    }
    Ok(())
}

impl Crowd {
    fn removal_ms(self, count: u32, simd: Simd) -> Result<f64, Error> {
        let capacities =
            Capacities::for_bodies(count).with_joints(count).with_ignored_pairs(count).with_characters(count);
        let mut region = HeapRegion::new(&capacities)?;
        let mut world = World::new(&mut region, &capacities, &Settings::default().with_gravity(Vec3::ZERO))?;
        world.set_simd(simd);
        let bodies = self.create(&mut world.physics, count)?;
        // So that the broad phase and the islands know of them.
        world.tick(&Serial);

        let (physics, start) = (&mut world.physics, Instant::now());
        match self {
            Self::IgnoredPairs => neighbours(&bodies).try_for_each(|[a, b]| physics.set_ignored(a, b, false))?,
            _ => bodies.iter().try_for_each(|&body| physics.remove(body))?,
        }
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    fn create(self, physics: &mut Physics<'_>, count: u32) -> Result<Vec<BodyId>, Error> {
        let places = (0..count).map(|at| vec3((at % ROW) as f32, 0.0, (at / ROW) as f32) * 2.0);
        let bodies = places.map(|place| match self {
            Self::Characters => physics.create_character(&CharacterDef::default().at(place)),
            _ => physics.create(&BodyDef::dynamic(Shape::sphere(0.4)).at(place)),
        });
        let bodies = bodies.collect::<Result<Vec<_>, _>>()?;
        for [a, b] in neighbours(&bodies) {
            match self {
                Self::Jointed => _ = physics.add_joint(&JointDef::ball(a, b, physics.body(a)?.position + Vec3::X))?,
                Self::Ignoring | Self::IgnoredPairs => physics.set_ignored(a, b, true)?,
                Self::Characters => {}
            }
        }
        Ok(bodies)
    }
}

fn neighbours(bodies: &[BodyId]) -> impl Iterator<Item = [BodyId; 2]> {
    bodies.chunks(ROW as usize).flat_map(|row| row.windows(2)).map(|pair| [pair[0], pair[1]])
}
