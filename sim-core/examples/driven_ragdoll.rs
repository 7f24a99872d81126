//! A figure waves, is struck, falls limp and gets up.

use sim_core::animation::{Channel, ClipDef, ClipId, NodeDef, Play, Property, RigDef};
use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::ragdolls::{BoneDef, RagdollDef, RagdollId};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings, World};

fn main() -> Result<(), Error> {
    let nodes = [
        NodeDef::new("hips").at(Vec3::Y),
        NodeDef::new("chest").at(Vec3::Y * 0.4).with_parent(0),
        NodeDef::new("arm").at(Vec3::X * 0.3).with_parent(1),
    ];
    let turns = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.6, 0.8], [0.0, 0.0, 0.0, 1.0]];
    let wave = [Channel::new(Property::Rotation, 2, &[0.0, 0.5, 1.0], turns.as_flattened())];
    let capacities = Capacities::for_bodies(1).and_ragdolls(1, 3).with_rigs(1).with_rig_bytes(4096).with_animators(1);
    let mut world = OwnedWorld::new(&capacities.with_frame_bytes(4096), &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)).at(Vec3::NEG_Y))?;
    let rig = world.animation.add_rig(&RigDef::new(&nodes, &[ClipDef::new("wave", &wave)]))?;
    let animator = world.animation.create(rig)?;
    world.animation.play(animator, &Play::looped(ClipId::new(0)), 0.0)?;

    let ragdoll = world.add_ragdoll(&RagdollDef::new(animator, &[0, 1, 2].map(BoneDef::new)))?;
    play(&mut world, ragdoll, 60, "waving")?;

    let chest = world.ragdolls.bodies(ragdoll)?.nth(1).unwrap_or_default();
    world.ragdolls.stagger(ragdoll, 1.0)?;
    world.physics.apply_impulse(chest, Vec3::Z * 100.0, Vec3::ZERO)?;
    play(&mut world, ragdoll, 6, "struck")?;

    world.ragdolls.set_strength(ragdoll, 0.0)?;
    play(&mut world, ragdoll, 120, "limp")?;

    let fallen = world.physics.body(chest)?.position;
    world.ragdolls.place(ragdoll, fallen.with_y(0.0), Quat::IDENTITY)?;
    world.ragdolls.get_up(ragdoll, 1.0)?;
    play(&mut world, ragdoll, 90, "up again")
}

fn play(world: &mut World<'_>, ragdoll: RagdollId, ticks: u32, what: &str) -> Result<(), Error> {
    (0..ticks).for_each(|_| _ = world.tick(&Serial));
    let pose = world.ragdoll_pose(ragdoll, 1.0, 1.0, &world.frame)?;
    println!("{what}, its arm is at {:.2}", pose.nodes[2].translation());
    Ok(())
}
