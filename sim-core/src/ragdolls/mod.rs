//! Ragdolls: a rig's bones as bodies, whose joints are driven toward an animator's pose.
//!
//! [`Ragdolls`] has an example.

mod assembly;
mod definition;
mod driving;
mod fitting;
mod invariants;
mod posing;

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat, Vec3};

pub use self::definition::{BoneDef, Ragdoll, RagdollDef, RagdollId};
use crate::animation::AnimatorId;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::slot_map::SlotMap;
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::physics::{BodyId, Frame, JointId};
use crate::position::Position;
use crate::subsystem::Subsystem;
use crate::{Capacities, Error, Transform, check};

/// Room to fit the most bones, and for the pose of a rig of a thousand nodes.
const MOST_SCRATCH_BYTES: u64 = 256 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    animator: AnimatorId,
    first_bone: u32,
    bones: u32,
    /// A kinematic body that goes where the pose has the root, which is sprung to it.
    anchor: BodyId,
    place: Position,
    rotation: [f32; 4],
    strength: f32,
    stagger: f32,
    /// The strength that the root's springs have now.
    hold: f32,
    /// How much of getting up is left, from 1, and how much of that goes in a second.
    rise: f32,
    rise_rate: f32,
    /// Whether its goals must start again from where its bones are.
    is_adrift: u32,
    /// Where the root was then.
    root_from: Position,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bone {
    node: u32,
    /// Among its ragdoll's bones. The root's is past them all.
    parent: u32,
    body: BodyId,
    /// To its parent, or for the root to the anchor.
    joint: JointId,
    /// Its body in its node's frame, as a position and a rotation.
    offset: [[f32; 4]; 2],
    /// Its body's rotation in its parent's, or for the root in the world: where its joint's frames agree, where it is being driven
    /// to, and what it is getting up from.
    neutral: [f32; 4],
    goal: [f32; 4],
    from: [f32; 4],
    strength: f32,
    /// Of it and all that hangs from it, about its joint.
    mass: f32,
    inertia: f32,
}

state! {
    /// A world's ragdolls. Each tick drives them toward their animators' poses.
    ///
    /// ```
    /// use sim_core::animation::{NodeDef, RigDef};
    /// use sim_core::glam::Vec3;
    /// use sim_core::ragdolls::{BoneDef, RagdollDef};
    /// # use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
    ///
    /// const CAPACITIES: Capacities =
    ///     Capacities::new().and_ragdolls(1, 2).with_rigs(1).with_rig_bytes(4096).with_animators(1).with_frame_bytes(4096);
    /// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    /// let nodes = [NodeDef::new("hips").at(Vec3::Y), NodeDef::new("tail").at(Vec3::X * 0.4).with_parent(0)];
    /// let rig = world.animation.add_rig(&RigDef::new(&nodes, &[]))?;
    /// let animator = world.animation.create(rig)?;
    /// let ragdoll = world.add_ragdoll(&RagdollDef::new(animator, &[0, 1].map(BoneDef::new)))?;
    ///
    /// (0..60).for_each(|_| _ = world.tick(&Serial));
    /// assert!(world.ragdoll_pose(ragdoll, 1.0, 1.0, &world.frame)?.nodes[1].translation().y > 0.99);
    /// world.ragdolls.set_strength(ragdoll, 0.0)?;
    /// (0..60).for_each(|_| _ = world.tick(&Serial));
    /// assert!(world.ragdoll_pose(ragdoll, 1.0, 1.0, &world.frame)?.nodes[1].translation().y < -3.0);
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Ragdolls<'r>(capacities: &Capacities) {
        list: SlotMap<'r, Record> = capacities.ragdolls,
        /// Those of each in turn.
        bones: Stream<'r, Bone> = capacities.bones,
    }
}

/// A pose takes less than four times its rig's bytes.
pub(crate) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let bytes = fitting::SCRATCH_BYTES + 4 * capacities.rig_bytes as u64;
    if capacities.ragdolls == 0 {
        0
    } else if bytes < MOST_SCRATCH_BYTES {
        bytes
    } else {
        MOST_SCRATCH_BYTES
    }
}

impl Record {
    fn range(&self) -> Range<usize> {
        self.first_bone as usize..(self.first_bone + self.bones) as usize
    }
}

impl Bone {
    /// Where a pose has its body, in the rig's frame.
    fn frame_in(&self, nodes: &[Transform]) -> Frame<f32> {
        frame_of(&nodes[self.node as usize]).then(Frame::from_rows(self.offset))
    }
}

fn frame_of(node: &Transform) -> Frame<f32> {
    Frame::new(node.translation(), Quats::splat(node.rotation()))
}

/// The axis of a turn, times its angle.
fn rotation_vector(turn: Quats<f32>) -> Vec3 {
    let (axis, sine) = turn.xyz.flipped_by(turn.w).direction_or(2e-7, Vec3s::zero());
    Vec3::from(axis) * (2.0 * libm::atan2f(sine, turn.w.abs()))
}

impl Ragdolls<'_> {
    /// One ragdoll's state.
    pub fn get(&self, ragdoll: RagdollId) -> Result<Ragdoll, Error> {
        let Record { place, rotation, strength, stagger, rise, .. } = *self.list.get(ragdoll.0, "ragdoll")?;
        Ok(Ragdoll {
            position: place.precise(),
            rotation: Quat::from_array(rotation),
            strength,
            stagger,
            getting_up: rise > 0.0,
        })
    }

    /// Every ragdoll.
    pub fn ids(&self) -> impl Iterator<Item = RagdollId> {
        self.list.handles().map(RagdollId)
    }

    /// The body of each bone, in the order that they were given. Push them as you would any other.
    pub fn bodies(&self, ragdoll: RagdollId) -> Result<impl ExactSizeIterator<Item = BodyId>, Error> {
        Ok(self.bones[self.list.get(ragdoll.0, "ragdoll")?.range()].iter().map(|bone| bone.body))
    }

    /// The ragdoll that a body is a bone of, and which bone, as for a ray's hit.
    pub fn find(&self, body: BodyId) -> Option<(RagdollId, usize)> {
        self.ids().find_map(|id| Some((id, self.bodies(id).ok()?.position(|it| it == body)?)))
    }

    /// Says where the rig's origin is to be at the end of the next tick, and stay. A long way at once teleports the bones too.
    pub fn place(&mut self, ragdoll: RagdollId, position: impl Into<DVec3>, rotation: Quat) -> Result<(), Error> {
        let placed = (Position::of(position.into()).checked("position")?, check::rotation(rotation)?.to_row());
        self.list.get_mut(ragdoll.0, "ragdoll").map(|record| (record.place, record.rotation) = placed)
    }

    /// Multiplies the strength of every bone. It starts at 1, and at 0 the ragdoll falls limp.
    pub fn set_strength(&mut self, ragdoll: RagdollId, strength: f32) -> Result<(), Error> {
        let strength = check::range("strength", strength, 0.0, 1.0)?;
        self.list.get_mut(ragdoll.0, "ragdoll").map(|record| record.strength = strength)
    }

    /// The same for one bone, by its place among those given. The root's is how firmly it is held where the pose has it.
    pub fn set_bone_strength(&mut self, ragdoll: RagdollId, bone: usize, strength: f32) -> Result<(), Error> {
        let bones = &mut self.bones[self.list.get(ragdoll.0, "ragdoll")?.range()];
        check::index("bone", bone, bones.len())?;
        check::range("strength", strength, 0.0, 1.0).map(|it| bones[bone].strength = it)
    }

    /// Weakens it by an `amount` from 0 to 1, so that a blow shows. From 1 it recovers in a second.
    pub fn stagger(&mut self, ragdoll: RagdollId, amount: f32) -> Result<(), Error> {
        let amount = check::range("a stagger", amount, 0.0, 1.0)?;
        self.list.get_mut(ragdoll.0, "ragdoll").map(|record| record.stagger = Lanes::max(record.stagger, amount))
    }

    /// Gives it back its strength, and blends its goal from where it lies into its animator's pose over `seconds`.
    /// [`place`](Self::place) it first, near where it fell.
    pub fn get_up(&mut self, ragdoll: RagdollId, seconds: f32) -> Result<(), Error> {
        let rise_rate = 1.0 / check::range("the seconds to get up in", seconds, 1e-3, 1e3)?;
        self.list
            .get_mut(ragdoll.0, "ragdoll")
            .map(|record| *record = Record { strength: 1.0, rise: 1.0, rise_rate, is_adrift: 1, ..*record })
    }
}

impl Subsystem for Ragdolls<'_> {
    fn usage(&self, usage: &mut Capacities) {
        (usage.ragdolls, usage.bones) = (self.list.records.len() as u32, self.bones.len() as u32);
    }
}
