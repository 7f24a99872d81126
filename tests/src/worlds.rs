//! Small worlds and their furniture.

use sim_assets::TriangleMesh;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::ShapeBytes;
use sim_core::threads::Serial;
use sim_core::{Capacities, Dropped, OwnedWorld, Random, Settings, World};

/// The default, in m/s².
pub const GRAVITY: f32 = 9.81;

/// A world with room for a few of everything.
pub fn world(settings: Settings) -> OwnedWorld {
    let capacities = Capacities::for_bodies(64).with_contacts(128).with_pairs(256).with_joints(48).with_characters(2);
    world_with(
        capacities.with_colliders(40).with_ignored_pairs(2).with_shapes(24).with_shape_bytes(ShapeBytes::mesh(5000)),
        settings,
    )
}

/// A world with these capacities, and never more.
pub fn world_with(capacities: Capacities, settings: Settings) -> OwnedWorld {
    let mut world = OwnedWorld::new(&capacities, &settings).unwrap();
    world.forbid_growth();
    world.set_panic_on_drop(false);
    world
}

/// Runs some ticks, none of which may drop anything.
pub fn run(world: &mut World<'_>, ticks: u32) {
    for _ in 0..ticks {
        assert_eq!(world.tick(&Serial).dropped, Dropped::default(), "{:?}", world.capacities());
    }
}

/// A grid of cells about the origin, with each vertex at `height(x, z)`. No two triangles share a vertex.
pub fn grid_mesh([across, deep]: [u32; 2], size: f32, height: impl Fn(f32, f32) -> f32) -> TriangleMesh {
    let mut mesh = TriangleMesh::default();
    for (i, k) in (0..across).flat_map(|i| (0..deep).map(move |k| (i, k))) {
        for (di, dk) in [(0, 0), (0, 1), (1, 0), (0, 1), (1, 1), (1, 0)] {
            let (x, z) = (((i + di) as f32 - across as f32 / 2.0) * size, ((k + dk) as f32 - deep as f32 / 2.0) * size);
            mesh.vertices.push(vec3(x, height(x, z), z));
        }
    }
    mesh.triangles = (0..mesh.vertices.len() as u32 / 3).map(|index| [0, 1, 2].map(|at| index * 3 + at)).collect();
    mesh
}

/// Runs a property on `count` seeds, and names the one that fails. `EVENFRAME_ROUND=n` takes the nth set of seeds.
pub fn samples(count: u64, property: impl Fn(&mut Random)) {
    struct NameOnPanic(u64);
    impl Drop for NameOnPanic {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("the failing seed is {}", self.0);
            }
        }
    }
    let round: u64 = std::env::var("EVENFRAME_ROUND").map_or(0, |round| round.parse().expect("a whole number"));
    for seed in round * count..(round + 1) * count {
        let _name = NameOnPanic(seed);
        property(&mut Random::new(seed));
    }
}

/// The turn about a unit axis.
#[expect(clippy::disallowed_methods, reason = "no pinned hash depends on it")]
pub fn turn(axis: Vec3, degrees: f32) -> Quat {
    Quat::from_axis_angle(axis, degrees.to_radians())
}
