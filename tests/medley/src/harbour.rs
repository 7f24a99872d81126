//! A second part of the medley, 1,000 km out along each axis: a car, a pool, cloths, a ragdoll, and spray that meets the level.

use sim_core::animation::AnimatorId;
use sim_core::glam::{DVec3, Quat, Vec2, Vec3, vec3};
use sim_core::particles::{LevelCollision, Pool, Spray};
use sim_core::physics::{
    BodyDef, BodyId, CharacterDef, ClothDef, ClothId, Controls, EngineDef, FabricDef, Shape, VehicleDef, WaterDef,
    Wave, WheelDef, Wind,
};
use sim_core::ragdolls::{BoneDef, RagdollDef, RagdollId};
use sim_core::{Capacities, Error, Random, Transform, World};

const FAR: DVec3 = DVec3::new(1e6, -1e6, 1e6);
const SHEET: FabricDef<'_> =
    FabricDef::grid([Vec3::ZERO, vec3(2.0, 0.0, 0.0), vec3(0.0, 0.0, 1.5)], [9, 7]).with_pinned(&[0, 8, 54, 62]);

pub const fn with_room(capacities: Capacities) -> Capacities {
    let capacities = capacities.and_ragdolls(1, 2).and_cloth(&SHEET).and_cloth(&SHEET).with_cosmetic_cloth_points(63);
    capacities.with_vehicles(1).with_wheels(4).with_waters(1).with_waves(1)
}

pub struct Harbour {
    car: BodyId,
    raft: BodyId,
    ball: BodyId,
    tail: ClothId,
    ragdoll: RagdollId,
}

fn at(x: f32, y: f32, z: f32) -> DVec3 {
    FAR + vec3(x, y, z).as_dvec3()
}

impl Harbour {
    pub fn build(world: &mut World<'_>, shapes: &[Shape; 7], animator: AnimatorId) -> Result<Self, Error> {
        let physics = &mut world.physics;
        physics.create(&BodyDef::fixed(Shape::cuboid(99.0, 1.0, 99.0)).at_precise(at(0.0, -1.0, 0.0)))?;
        physics.add_water(
            &WaterDef::new(vec3(9.0, 1.0, 9.0), 3.0).at_precise(at(40.0, 1.0, 0.0)).with_flow(Vec3::X * 0.1),
        )?;
        physics.create_character(&CharacterDef::default().at_precise(at(36.0, 3.0, 4.0)))?;
        for (x, &shape) in (0..).zip(shapes) {
            physics.create(&BodyDef::dynamic(shape).at_precise(at(35.0 + x as f32, 3.0, 0.0)))?;
            physics.create(&BodyDef::fixed(shape).at_precise(at(2.0 * x as f32, -0.1, 0.8)))?;
        }
        let raft = physics.create(&BodyDef::dynamic(Shape::cuboid(1.0, 0.1, 1.0)).at_precise(at(40.0, 2.0, -4.0)))?;
        let ball =
            physics.create(&BodyDef::dynamic(Shape::sphere(0.3)).at_precise(at(-39.0, 3.0, 0.7)).with_mass(20.0))?;
        let car = physics
            .create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.3, 0.9)).at_precise(at(-3.0, 0.65, 0.0)).with_mass(900.0))?;
        physics
            .create(&BodyDef::dynamic(Shape::cuboid(1.0, 0.03, 1.5)).at_precise(at(4.0, 0.3, -1.5)).with_mass(50.0))?;
        let wheels = [[1.3, 0.8], [1.3, -0.8], [-1.3, 0.8], [-1.3, -0.8]];
        let wheels =
            wheels.map(|[x, z]| WheelDef::new(vec3(x, -0.3, z), 0.35).with_steers(x > 0.0).with_driven(x < 0.0));
        physics.add_vehicle(car, &VehicleDef::new(&wheels).with_engine(EngineDef::new(120.0)))?;

        let cloth = ClothDef::new(world.cloths.add_fabric(&SHEET)?);
        world.cloths.create(&cloth.at_precise(at(-40.0, 2.0, 0.0)))?;
        world.cloths.create(&cloth.at_precise(at(-40.0, 2.5, 0.0)).with_cosmetic(true))?;
        let tail = world.cloths.create(&cloth.at_precise(at(-7.0, 1.2, -0.75)))?;
        world.cloths.pin_to_body(tail, &[0, 8, 54], physics, car)?;
        world.cloths.pin_to_node(tail, &[62], physics, car, (0, Transform::IDENTITY))?;
        world.cloths.set_pin(tail, 0, sim_core::physics::Pin::Loose)?;
        world.cloths.set_wind(Wind::new(Vec3::Z * 2.0, 0.5))?;

        world.particles.set_level_collision(Pool::Simulated, Some(LevelCollision::bounce(0.5, 0.2)))?;
        let bones = [0, 1].map(BoneDef::new);
        let ragdoll = world.add_ragdoll(&RagdollDef::new(animator, &bones).at_precise(at(0.0, 1.5, 40.0)))?;
        Ok(Self { car, raft, ball, tail, ragdoll })
    }

    /// Returns where the ragdoll's hand is.
    pub fn tick(&self, world: &mut World<'_>) -> Result<Vec3, Error> {
        let (tick, random) = (world.ticks(), &mut Random::new(world.ticks() / 60));
        let controls = Controls::default().with_throttle(random.range(-0.3, 1.0)).with_steer(random.range(0.0, 0.5));
        world.physics.drive(self.car, controls.with_brake(f32::from(tick % 300 > 240)))?;
        world.physics.set_wave(self.raft, Some(Wave::new(random.range(-0.2, 0.2), Vec2::X * 0.1)))?;
        world.cloths.follow_pose(
            self.tail,
            Transform::IDENTITY,
            &[Transform::at(Vec3::Y * (tick % 50) as f32 * 0.002)],
        )?;
        match tick % 250 {
            20 => world.particles.burst(&Spray::default().at_precise(at(2.0, 2.0, 0.0)).with_life(2.0), 20)?,
            50 => world.ragdolls.stagger(self.ragdoll, 1.0)?,
            100 => world.ragdolls.set_strength(self.ragdoll, 0.0)?,
            180 => world.ragdolls.get_up(self.ragdoll, 0.5)?,
            240 => world.physics.teleport(self.ball, at(-39.0, 3.0, 0.7), Quat::IDENTITY)?,
            _ => {}
        }
        Ok(world.ragdoll_pose(self.ragdoll, 0.7, 1.0, &world.frame)?.nodes[1].translation())
    }
}
