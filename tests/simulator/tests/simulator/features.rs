//! Random calls on drives, vehicles, water, cloth and ragdolls.

use sim_core::animation::{AnimatorId, Channel, ClipDef, ClipId, NodeDef, Play, Property, RigDef};
use sim_core::glam::{Vec2, Vec3};
use sim_core::physics::{
    ClothDef, Controls, EngineDef, FabricDef, FabricId, JointDrive, Pin, Suspension, VehicleDef, WaterDef, Wave,
    WheelDef, Wind,
};
use sim_core::ragdolls::{BoneDef, RagdollDef};
use sim_core::{Capacities, Error, Random, Transform, World};

use crate::calls::{Answer, Caller};

/// What each episode stores before it starts.
#[derive(Clone, Copy, Default)]
pub struct Content {
    fabrics: [FabricId; 2],
    animator: AnimatorId,
}

pub fn with_any_room(capacities: Capacities, random: &mut Random) -> Capacities {
    let content =
        capacities.with_fabrics(2).with_fabric_bytes(1 << 17).with_rigs(1).with_rig_bytes(4096).with_animators(1);
    let physics = content
        .with_vehicles(random.below(4))
        .with_wheels(random.below(14))
        .with_waters(random.below(3))
        .with_waves(random.below(3));
    let cloth =
        physics.with_cloths(random.below(4)).with_cloth_points(random.below(70)).with_cloth_pins(random.below(12));
    cloth.with_ragdolls(random.below(3)).with_bones(random.below(7)).with_frame_bytes(4096)
}

impl Content {
    pub fn store(world: &mut World<'_>) -> Result<Self, Error> {
        let tent = [Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];
        let fabrics = [
            world.cloths.add_fabric(
                &FabricDef::grid([Vec3::ZERO, Vec3::X * 1.5, Vec3::Z], [6, 4]).with_pinned(&[0, 1, 5, 23]),
            )?,
            world.cloths.add_fabric(
                &FabricDef::mesh(&tent, &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]]).with_pinned(&[0, 1]),
            )?,
        ];
        let nodes = [
            NodeDef::new(""),
            NodeDef::new("").with_parent(0).at(Vec3::Y * 0.5),
            NodeDef::new("").with_parent(1).at(Vec3::X * 0.4),
        ];
        let bend = [Channel::new(Property::Rotation, 1, &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.6, 0.8])];
        let rig = world.animation.add_rig(&RigDef::new(&nodes, &[ClipDef::new("", &bend)]))?;
        let animator = world.animation.create(rig)?;
        world.animation.play(animator, &Play::looped(ClipId::new(0)), 0.0).map(|()| Self { fabrics, animator })
    }
}

pub fn on_features(it: &mut Caller, world: &mut World<'_>) -> Answer {
    match it.random.below(9) {
        0 => world.physics.set_drive(it.pick(&{ it.joints }), Some(drive(it)).filter(|_| !it.one_in(5))),
        1..4 => on_vehicles(it, world),
        4 => on_water(it, world),
        5..7 => on_cloth(it, world),
        _ => on_ragdolls(it, world),
    }
    .map(|()| None)
}

/// One of them, or a handle that names nothing.
fn any_of<T: Default>(it: &mut Caller, all: impl Iterator<Item = T>) -> T {
    all.take(1 + it.random.below(3) as usize).last().filter(|_| !it.one_in(20)).unwrap_or_default()
}

fn drive(it: &mut Caller) -> JointDrive {
    let drive = JointDrive::toward(it.rotation()).with_hertz(it.number(0.0, 40.0)).with_spin(it.vector(5.0));
    if it.one_in(2) {
        drive.with_max_torque(it.number(0.0, 5.0)).with_damping_ratio(it.number(0.0, 2.0))
    } else {
        drive
    }
}

fn on_vehicles(it: &mut Caller, world: &mut World<'_>) -> Result<(), Error> {
    let (vehicle, physics) = (any_of(it, world.physics.vehicle_ids()), &mut world.physics);
    match it.random.below(8) {
        0..4 => {
            let wheels = [(); 5].map(|()| {
                WheelDef::new(it.vector(0.8), it.number(0.1, 0.6)).with_steers(it.one_in(2)).with_driven(!it.one_in(3))
            });
            let mut definition =
                VehicleDef::new(&wheels[it.random.below(5) as usize..]).with_torque(it.number(0.0, 3.0));
            definition.engine = it.one_in(3).then(|| EngineDef::new(it.number(0.0, 1.0)));
            definition.suspension =
                if it.one_in(3) { Suspension::SUITED.with_hertz(it.number(0.5, 9.0)) } else { Suspension::SUITED };
            physics.add_vehicle(it.handle(), &definition.with_grip(it.number(0.0, 2.0)).with_anti_lock(it.one_in(2)))
        }
        4 => physics.remove_vehicle(vehicle),
        _ => {
            physics.wheels(vehicle)?.for_each(|wheel| {
                assert!(wheel.position.is_finite() && (wheel.load + wheel.slip + wheel.spin).is_finite())
            });
            let controls = Controls::default().with_throttle(it.number(-1.0, 1.0)).with_steer(it.number(-1.0, 1.0));
            physics.drive(vehicle, controls.with_brake(f32::from(it.one_in(3))).with_handbrake(f32::from(it.one_in(5))))
        }
    }
}

fn on_water(it: &mut Caller, world: &mut World<'_>) -> Result<(), Error> {
    let definition = WaterDef::new(it.vector(5.0).abs(), it.number(0.1, 50.0)).at(it.place()).with_flow(it.vector(1.0));
    let (water, physics) = (any_of(it, world.physics.water_ids()), &mut world.physics);
    match it.random.below(6) {
        0 | 1 => physics.add_water(&definition).map(drop),
        2 => physics.redefine_water(water, &definition.with_drag(it.number(0.0, 5.0))),
        3 => physics.remove_water(water),
        _ => physics.set_wave(
            it.handle(),
            Some(Wave::new(it.number(-1.0, 1.0), Vec2::X * it.number(-1.0, 1.0))).filter(|_| !it.one_in(4)),
        ),
    }
}

fn on_cloth(it: &mut Caller, World { cloths, physics, .. }: &mut World<'_>) -> Result<(), Error> {
    cloths.ids().flat_map(|id| cloths.get(id)).for_each(|cloth| assert!(cloth.points().all(|point| point.is_finite())));
    let (cloth, point) = (any_of(it, cloths.ids()), it.pick(&[0, 0, 1, 1, 5, 23, 2]));
    match it.random.below(10) {
        0..3 => {
            let definition =
                ClothDef::new(it.pick(&{ it.content.fabrics })).at(it.place()).with_rotation(it.rotation());
            cloths.create(&definition.with_mass(it.number(0.01, 2.0)).with_stretch(it.pick(&[1.0, 1.0, 0.3]))).map(drop)
        }
        3 => cloths.remove(cloth),
        4 => cloths.set_pin(cloth, point, Pin::Loose),
        5 => cloths.set_pin(cloth, point, Pin::World(it.place().into())),
        6 => cloths.pin_to_node(cloth, &[point], physics, it.handle(), (0, Transform::at(it.vector(1.0)))),
        7 => cloths.follow_pose(cloth, Transform::IDENTITY, &[Transform::at(it.vector(1.0))]),
        8 => cloths.set_wind(Wind::new(it.vector(9.0), it.number(0.0, 1.0))),
        _ => cloths.pin_to_body(cloth, &[0, point], physics, it.handle()),
    }
}

fn on_ragdolls(it: &mut Caller, world: &mut World<'_>) -> Result<(), Error> {
    let ragdoll = any_of(it, world.ragdolls.ids());
    match it.random.below(10) {
        0..3 => {
            let bones =
                [0, 1, it.pick(&[2, 2, 2, 1, 7])].map(|node| BoneDef::new(node).with_radius(it.number(0.05, 0.2)));
            let definition = RagdollDef::new(it.content.animator, &bones[it.random.below(2) as usize..]).at(it.place());
            world.add_ragdoll(&definition.with_rotation(it.rotation()).with_mass(it.number(0.1, 9.0))).map(drop)
        }
        3 => world.remove_ragdoll(ragdoll),
        4 => world.ragdolls.place(ragdoll, it.place(), it.rotation()),
        5 => world.ragdolls.set_strength(ragdoll, it.number(-0.5, 1.0).clamp(0.0, 2.0)),
        6 => world.ragdolls.set_bone_strength(ragdoll, it.random.below(4) as usize, it.number(0.0, 1.0)),
        7 => world.ragdolls.stagger(ragdoll, it.number(0.0, 1.0)),
        8 => world.ragdolls.get_up(ragdoll, it.number(0.0, 1.0)),
        _ => world.frame.scoped(|arena| {
            let pose = world.ragdoll_pose(ragdoll, it.number(0.0, 1.0), 1.0, arena)?;
            pose.nodes.iter().for_each(|node| assert!(node.translation().is_finite()));
            Ok(())
        }),
    }
}
