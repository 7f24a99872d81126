//! How a game describes and reads a ragdoll.

use glam::{DVec3, Quat, Vec3};

use crate::animation::AnimatorId;
use crate::memory::slots::{Handle, id};
use crate::physics::BodyId;
use crate::position::precise_position;
use crate::settings::builders;
use crate::{Capacities, Error, check};

id! {
    /// Names a ragdoll.
    RagdollId(Handle)
}

/// A ragdoll to [add](crate::World::add_ragdoll). Its rig is in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollDef<'a> {
    /// Whose pose it starts in, and follows.
    pub animator: AnimatorId,
    /// Up to [`MAX_BONES`](Self::MAX_BONES), in the order of their nodes. The first is the root, such as the hips.
    pub bones: &'a [BoneDef],
    /// Of the rig's origin.
    pub position: Vec3,
    /// What the position lost in rounding, far from the world's origin. [`at_precise`](Self::at_precise) sets both.
    pub remainder: Vec3,
    /// Of the rig. It is normalised.
    pub rotation: Quat,
    /// In kilograms, which its bones share by their size. The default is 70.
    pub mass: f32,
    /// A body or a character that its bones pass through.
    pub wearer: Option<BodyId>,
    /// As [a body's](crate::physics::BodyDef::layer).
    pub layer: u32,
    /// As [a body's](crate::physics::BodyDef::mask).
    pub mask: u32,
}

/// A node of the rig that becomes a capsule, jointed to the nearest bone above it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoneDef {
    /// Its index, as [`Rig::node`](crate::animation::Rig::node) gives it.
    pub node: u32,
    /// The far end of its capsule, in the rig's frame at rest. By default that is where its children are, or straight on.
    pub tip: Option<Vec3>,
    /// By default it suits its length.
    pub radius: Option<f32>,
    /// How far it may turn from its pose at rest, in radians. By default that is a little further than the rig's clips take it,
    /// and a bone that they only ever bend one way gets a hinge.
    pub range: Option<f32>,
}

/// A copy of one ragdoll's state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ragdoll {
    /// Of the rig's origin, as it was last placed. Its poses are drawn there.
    pub position: DVec3,
    /// The same.
    pub rotation: Quat,
    /// As it was last set.
    pub strength: f32,
    /// What is left of a stagger, from 0 to 1.
    pub stagger: f32,
    /// Whether it is still blending from where it lay.
    pub getting_up: bool,
}

impl<'a> RagdollDef<'a> {
    /// The most bones that one may have.
    pub const MAX_BONES: usize = 64;

    /// At the origin.
    pub const fn new(animator: AnimatorId, bones: &'a [BoneDef]) -> Self {
        let (position, remainder) = (Vec3::ZERO, Vec3::ZERO);
        Self {
            animator,
            bones,
            position,
            remainder,
            rotation: Quat::IDENTITY,
            mass: 70.0,
            wearer: None,
            layer: 1,
            mask: u32::MAX,
        }
    }

    precise_position!();

    builders! {
        with_rotation(rotation: Quat),
        with_mass(mass: f32),
        with_layer(layer: u32),
        with_mask(mask: u32),
    }

    builders! {
        some: with_wearer(wearer: BodyId),
    }

    /// The checks that [`add_ragdoll`](crate::World::add_ragdoll) makes, apart from room and those against the rig.
    pub fn validate(&self) -> Result<(), Error> {
        check::range("a ragdoll's number of bones", self.bones.len() as f32, 1.0, Self::MAX_BONES as f32)?;
        self.place().checked("position")?;
        check::rotation(self.rotation)?;
        check::range("a ragdoll's mass", self.mass, 1e-3, 1e6)?;
        self.bones.iter().try_for_each(|bone| {
            bone.tip.map(|it| check::vector_within("a bone's tip", it, 1e3)).transpose()?;
            bone.radius.map(|it| check::range("a bone's radius", it, 1e-3, 100.0)).transpose()?;
            bone.range.map(|it| check::range("a bone's range, in radians,", it, 0.0, 3.0)).transpose().map(drop)
        })
    }
}

impl BoneDef {
    /// With the defaults.
    pub const fn new(node: u32) -> Self {
        Self { node, tip: None, radius: None, range: None }
    }

    builders! {
        some: with_tip(tip: Vec3),
        with_radius(radius: f32),
        with_range(range: f32),
    }
}

impl Capacities {
    /// Adds room for `count` ragdolls of so many `bones` each, with their bodies, joints, contacts and ignored pairs.
    pub const fn and_ragdolls(self, count: u32, bones: u32) -> Self {
        let (all, heap) =
            (count.saturating_mul(bones), Self::for_bodies(count.saturating_mul(bones.saturating_add(1))));
        self.with_ragdolls(self.ragdolls.saturating_add(count))
            .with_bones(self.bones.saturating_add(all))
            .with_bodies(self.bodies.saturating_add(heap.bodies))
            .with_contacts(self.contacts.saturating_add(heap.contacts))
            .with_pairs(self.pairs.saturating_add(heap.pairs))
            .with_joints(self.joints.saturating_add(all))
            .with_ignored_pairs(self.ignored_pairs.saturating_add(all.saturating_mul(bones / 2 + 1)))
    }
}
