//! The gallery's ragdolls. They follow a rig's clip, which no scene file can describe.

use sim_core::animation::{Channel, ClipDef, ClipId, NodeDef, Play, Property, RigDef};
use sim_core::glam::{Vec3, vec3};
use sim_core::ragdolls::{BoneDef, RagdollDef};
use sim_core::{Capacities, Error, World};

use crate::scene::Extras;

pub const EXTRAS: Extras = Extras { room, fill, tick };

const PLACES: [f32; 3] = [-2.0, 0.0, 2.0];
const RIG_BYTES: u32 = 1 << 14;
/// The last one falls limp and gets up again, once in this many ticks.
const ROUND_TICKS: u64 = 360;
const FALL_TICK: u64 = 45;
const RISE_TICK: u64 = 200;
/// A blow this fast staggers one wholly. Only the pendulum and thrown balls report theirs.
const FELLING_METRES_PER_SECOND: f32 = 8.0;
const KEY_SECONDS: [f32; 3] = [0.0, 0.7, 1.4];

struct Limb {
    name: &'static str,
    parent: Option<u32>,
    /// Both are in the rig's frame, at rest.
    ends: [Vec3; 2],
    radius: f32,
    /// How far the clip turns it about z, to and fro.
    radians: [f32; 2],
}

const fn limb(name: &'static str, parent: u32, [x, y, to_x, to_y]: [f32; 4], radius: f32, radians: [f32; 2]) -> Limb {
    Limb { name, parent: Some(parent), ends: [vec3(x, y, 0.0), vec3(to_x, to_y, 0.0)], radius, radians }
}

const LIMBS: [Limb; 11] = [
    Limb { parent: None, ..limb("hips", 0, [0.0, 0.9, 0.0, 1.15], 0.13, [0.0; 2]) },
    limb("chest", 0, [0.0, 1.12, 0.0, 1.52], 0.15, [-0.15, 0.15]),
    limb("head", 1, [0.0, 1.54, 0.0, 1.8], 0.11, [0.15, -0.15]),
    limb("left arm", 1, [0.17, 1.44, 0.48, 1.44], 0.055, [-0.9, 0.6]),
    limb("left forearm", 3, [0.48, 1.44, 0.82, 1.44], 0.045, [0.1, 1.0]),
    limb("right arm", 1, [-0.17, 1.44, -0.48, 1.44], 0.055, [-0.6, 0.9]),
    limb("right forearm", 5, [-0.48, 1.44, -0.82, 1.44], 0.045, [-1.0, -0.1]),
    limb("left thigh", 0, [0.1, 0.94, 0.1, 0.5], 0.08, [0.05, 0.6]),
    limb("left shin", 7, [0.1, 0.5, 0.1, 0.03], 0.06, [0.0, -0.6]),
    limb("right thigh", 0, [-0.1, 0.94, -0.1, 0.5], 0.08, [-0.6, -0.05]),
    limb("right shin", 9, [-0.1, 0.5, -0.1, 0.03], 0.06, [0.6, 0.0]),
];

fn room(capacities: Capacities) -> Capacities {
    let count = PLACES.len() as u32;
    capacities.and_ragdolls(count, LIMBS.len() as u32).with_rigs(1).with_rig_bytes(RIG_BYTES).with_animators(count)
}

fn fill(world: &mut World<'_>) -> Result<(), Error> {
    let nodes = LIMBS.map(|limb| match limb.parent {
        Some(parent) => NodeDef::new(limb.name).at(limb.ends[0] - LIMBS[parent as usize].ends[0]).with_parent(parent),
        None => NodeDef::new(limb.name).at(limb.ends[0]),
    });
    let about_z = |radians: f32| [0.0, 0.0, libm::sinf(radians / 2.0), libm::cosf(radians / 2.0)];
    let keys = LIMBS.map(|limb| [0, 1, 0].map(|key| about_z(limb.radians[key])));
    let turn = |(node, keys): (u32, _)| Channel::new(Property::Rotation, node, &KEY_SECONDS, keys);
    let channels: Vec<_> = (0..).zip(keys.iter().map(|it| it.as_flattened())).map(turn).collect();
    let rig = world.animation.add_rig(&RigDef::new(&nodes, &[ClipDef::new("dance", &channels)]))?;

    let bone = |(node, limb): (u32, &Limb)| BoneDef::new(node).with_tip(limb.ends[1]).with_radius(limb.radius);
    let bones: Vec<_> = (0..).zip(&LIMBS).map(bone).map(|it| it.with_range(1.8)).collect();
    for x in PLACES {
        let animator = world.animation.create(rig)?;
        world.animation.play(animator, &Play::looped(ClipId::new(0)), 0.0)?;
        world.add_ragdoll(&RagdollDef::new(animator, &bones).at(Vec3::X * x))?;
    }
    Ok(())
}

fn tick(world: &mut World<'_>) -> Result<(), Error> {
    for index in 0..world.physics.events().impacts.len() {
        let impact = world.physics.events().impacts[index];
        if let Some((struck, _)) = world.ragdolls.find(impact.a).or(world.ragdolls.find(impact.b)) {
            world.ragdolls.stagger(struck, (impact.speed / FELLING_METRES_PER_SECOND).clamp(0.0, 1.0))?;
        }
    }
    let Some(last) = world.ragdolls.ids().last() else { return Ok(()) };
    match world.ticks() % ROUND_TICKS {
        FALL_TICK => {
            // It is so well balanced that it might only sink to its knees.
            let chest = world.ragdolls.bodies(last)?.nth(1).unwrap_or_default();
            world.physics.apply_impulse(chest, Vec3::NEG_Z * 60.0, Vec3::ZERO)?;
            world.ragdolls.set_strength(last, 0.0)
        }
        RISE_TICK => world.ragdolls.get_up(last, 1.2),
        _ => Ok(()),
    }
}
