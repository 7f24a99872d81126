//! A game that uses every part of the core, and keeps all of its own state in the region.

use sim_core::bytemuck::Zeroable;
use sim_core::glam::{Vec3, vec3};
use sim_core::particles::{EmitterId, Plane, Pool, Spray};
use sim_core::physics::{BodyDef, BodyId, BodyKind, CharacterDef, JointDef, Shape, ShapeBytes, ShapeId};
use sim_core::threads::Executor;
use sim_core::{Capacities, OwnedWorld, Random, Settings, TickReport, World};

use crate::{any_compound, any_rotation, any_stone, grid_mesh, world_with};

const BODIES: usize = 120;

/// The handles of the bodies, then of the platform, then of an emitter.
type Root = [BodyId; BODIES + 2];

/// Creates, removes and shoves bodies in a bowl, with quiet spells in which they fall asleep.
#[derive(Clone, Copy)]
pub struct Churn {
    bowl: ShapeId,
    stone: ShapeId,
    lump: Shape,
}

impl Churn {
    /// Enough that nothing is dropped.
    pub const CAPACITIES: Capacities = Capacities::for_bodies(BODIES as u32 + 8)
        .with_shapes(3)
        .with_joints(24)
        .with_characters(1)
        .with_shape_bytes(ShapeBytes::mesh(512) + ShapeBytes::hull(12) + ShapeBytes::compound(3))
        .with_particles(2000)
        .with_cosmetic_particles(2000)
        .with_emitters(2)
        .with_game_bytes(2048)
        .with_frame_bytes(256);

    /// A world with the game's content and nothing else.
    pub fn load(capacities: Capacities, seed: u64) -> (OwnedWorld, Self) {
        let mut world = world_with(capacities, Settings::default().with_seed(seed));
        let terraces = |x: f32, z: f32| ((x.abs() + z.abs()) as u32).saturating_sub(7) as f32 * 0.5;
        let mesh = grid_mesh([16, 16], 1.5, terraces);
        let bowl = world.physics.add_mesh(&mesh.definition()).unwrap();
        let stone = world.physics.add_hull(&any_stone::<12>(&mut Random::new(0), 0.4)).unwrap();
        let lump = any_compound(&mut world.physics, &mut Random::new(0), 0.5).unwrap();
        (world, Self { bowl, stone, lump })
    }

    /// Runs the rules and one tick, with no allocation.
    pub fn tick(self, world: &mut World<'_>, executor: &impl Executor) -> TickReport {
        if !world.game.is_initialized() {
            self.start(world);
        }
        let root = world.game.root::<Root>().unwrap();
        let (mut random, busy) = (Random::new(world.random().bits()), world.ticks() % 600 < 240);
        for _ in 0..if busy { 2 } else { u32::from(world.ticks().is_multiple_of(150)) } {
            let index = random.below(BODIES as u32) as usize;
            world.game[root][index] = meddle(self, world, world.game[root][index], &mut random);
        }

        let platform = world.game[root][BODIES];
        if busy && world.ticks().is_multiple_of(2) {
            let pose = world.physics.body(platform).unwrap();
            let step = vec3(if world.ticks() % 240 < 120 { 0.05 } else { -0.05 }, 0.0, 0.0);
            world.physics.move_to(platform, pose.position + step, pose.rotation).unwrap();
        }
        if world.ticks().is_multiple_of(70) {
            let emitter: &mut EmitterId = sim_core::bytemuck::cast_mut(&mut world.game[root][BODIES + 1]);
            _ = world.particles.remove_emitter(*emitter);
            let spray = Spray::default().at(vec3(0.0, 2.0, 0.0)).with_life(random.range(0.1, 1.0)).with_speed(4.0);
            *emitter = world.particles.add_emitter(&spray, random.range(0.0, 900.0)).unwrap();
            world.particles.burst(&spray.in_pool(Pool::Cosmetic), 50).unwrap();
        }
        assert!(world.frame.format(format_args!("tick {}", world.ticks())).is_ok());
        world.tick(executor)
    }

    /// The handles that the game holds.
    pub fn handles(world: &World<'_>) -> [BodyId; BODIES + 2] {
        world.game[world.game.root::<Root>().unwrap()]
    }

    fn start(self, world: &mut World<'_>) {
        world.physics.create(&BodyDef::fixed(Shape::Stored(self.bowl))).unwrap();
        world.physics.create(&crate::ground().at(vec3(0.0, -1.5, 0.0))).unwrap();
        world.physics.create(&BodyDef::fixed(Shape::sphere(2.0)).with_sensor(true)).unwrap();
        let walker = world.physics.create_character(&CharacterDef::default().at(vec3(-4.0, 0.0, 2.0))).unwrap();
        world.physics.walk(walker, Vec3::X * 2.0).unwrap();
        let mut root = [BodyId::zeroed(); BODIES + 2];
        let platform = BodyDef::kinematic(Shape::cuboid(1.0, 0.1, 1.0)).at(vec3(-2.0, 0.3, 0.0));
        root[BODIES] = world.physics.create(&platform).unwrap();
        world.game.initialize::<Root>(root).unwrap();
        world.particles.set_drag(Pool::Simulated, 0.5).unwrap();
        let floor = Plane::new(Vec3::Y, 0.0).with_restitution(0.4).with_friction(0.3);
        world.particles.set_planes(Pool::Simulated, &[floor]).unwrap();
    }
}

/// Does something to the body in one of the game's places, and returns what is there afterwards.
fn meddle(game: Churn, world: &mut World<'_>, body: BodyId, random: &mut Random) -> BodyId {
    let physics = &mut world.physics;
    if let Ok(state) = physics.body(body) {
        let push = random.direction() * random.range(0.0, 6.0);
        match random.below(4) {
            0 if state.kind == BodyKind::Dynamic => {
                physics.apply_impulse_at(body, push * state.mass, state.position + push * 0.02)
            }
            1 if state.kind == BodyKind::Dynamic => physics.apply_force(body, push * state.mass, Vec3::ZERO),
            _ => physics.remove(body),
        }
        .unwrap();
        return body;
    }
    let mut size = || random.range(0.15, 0.5);
    let shapes = [Shape::sphere(size()), Shape::capsule(size(), size()), Shape::cuboid(size(), size(), size())];
    let shape = [shapes[0], shapes[1], game.stone.into(), game.lump, shapes[2]][(random.below(10) as usize).min(4)];
    let place = vec3(random.range(-5.0, 5.0), random.range(0.5, 4.0), random.range(-5.0, 5.0));
    let kind = if random.below(12) == 0 { BodyKind::Static } else { BodyKind::Dynamic };
    let definition = BodyDef::new(kind, shape)
        .at(place)
        .with_rotation(any_rotation(random))
        .with_velocity(vec3(0.0, if random.below(8) == 0 { -40.0 } else { 0.0 }, 0.0))
        .with_restitution(if random.below(5) == 0 { 0.5 } else { 0.0 });
    let other = physics.ids().next().unwrap();
    let body = physics.create(&definition.with_events(random.below(2) == 0)).unwrap();
    if random.below(8) == 0 {
        // There may be no room for it.
        _ = physics.add_joint(
            &JointDef::hinge(other, body, place, Vec3::X).with_limits([-1.0, 1.0]).with_breaking_force(20.0),
        );
    }
    body
}
