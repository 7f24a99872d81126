//! Skeletal and morph animation.
//!
//! A rig, with its clips, is content. An animator plays up to four of those clips, and only their times and weights are
//! state. A [`Pose`] is worked out from them when it is asked for, with the same bits everywhere, so rules may use it.
//!
//! [`Animation`] has an example.

mod animator;
mod definition;
mod packing;
pub(crate) mod pose;
mod rig;
mod sampling;

pub use self::animator::{AnimatorId, ClipId, Play, Playing};
pub use self::definition::{Channel, ClipDef, Interpolation, NodeDef, Property, RigDef, SkinJoint};
pub use self::pose::Pose;
pub use self::rig::Rig;
use crate::invariant::{Checked, require};
use crate::lanes::Simd;
use crate::memory::Arena;
use crate::memory::Backend;
use crate::memory::heap::{ContentId, Kind};
use crate::memory::library::{Holdings, Library};
use crate::memory::slot_map::SlotMap;
use crate::memory::slots::id;
use crate::memory::state::state;
use crate::subsystem::Exportable;
use crate::subsystem::Subsystem;
use crate::{Capacities, Capacity, Error};

const RIGS: Kind = Kind { name: "rig", count: Capacity::Rigs, bytes: Capacity::RigBytes };

id! {
    /// Names a rig.
    RigId(ContentId)
}

state! {
    /// A world's rigs and animators.
    ///
    /// ```
    /// # use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
    /// use sim_core::animation::{Channel, ClipDef, NodeDef, Play, Property, RigDef};
    /// # const CAPACITIES: Capacities = Capacities::new().with_rigs(1).with_rig_bytes(4096)
    /// #     .with_animators(1).with_frame_bytes(4096);
    /// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    /// let rise = [Channel::new(Property::Translation, 0, &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.0, 2.0, 0.0])];
    /// let rig = world.animation.add_rig(&RigDef::new(&[NodeDef::new("lift")], &[ClipDef::new("rise", &rise)]))?;
    ///
    /// let lift = world.animation.create(rig)?;
    /// let clip = world.animation.rig(rig)?.clip("rise").unwrap();
    /// world.animation.play(lift, &Play::once(clip), 0.0)?;
    /// for _ in 0..30 {
    ///     world.tick(&Serial);
    /// }
    /// let pose = world.animation.pose(lift, &world.frame)?;
    /// assert!((pose.nodes[0].translation().y - 1.0).abs() < 1e-5);
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Animation<'r>(capacities: &Capacities) {
        rigs: Library<'r> = (capacities, RIGS),
        animators: SlotMap<'r, animator::Record> = capacities.animators,
    }
    outside {
        backend: Backend = (),
    }
}

impl Animation<'_> {
    /// Stores a rig. It is content, not state: add and remove rigs between ticks, but never from rules that may be
    /// rolled back.
    pub fn add_rig(&mut self, rig: &RigDef<'_>) -> Result<RigId, Error> {
        rig.validate()?;
        let (counts, heap) = (packing::measure(rig), &mut self.rigs.heap);
        let slot = heap.reserve(counts.bytes(), RIGS)?;
        packing::pack(rig, counts, heap.get_mut(slot));
        Ok(RigId(heap.seal(slot, counts.bytes(), 0)))
    }

    /// A rig, to look up its nodes and clips.
    pub fn rig(&self, rig: RigId) -> Result<Rig<'_>, Error> {
        self.rigs.heap.find(rig.0, RIGS).map(|slot| Rig::open(self.rigs.heap.get(slot)))
    }

    /// Frees a rig that no animator has.
    pub fn remove_rig(&mut self, rig: RigId) -> Result<(), Error> {
        self.rigs.remove(rig.0, RIGS, "remove its animators")
    }
}

impl Subsystem for Animation<'_> {
    fn set_simd(&mut self, simd: Simd) {
        self.backend.0 = simd;
    }

    fn holdings(&self) -> Option<Holdings<'_>> {
        Some(self.rigs.holdings(RIGS))
    }

    fn usage(&self, usage: &mut Capacities) {
        self.rigs.heap.report_marks(usage, RIGS);
        usage.animators = self.animators.records.len() as u32;
    }
}

impl Exportable for Animation<'_> {
    fn needs(&self, needs: &mut Capacities) {
        self.rigs.needs(RIGS, needs);
        needs.animators = self.animators.records.len() as u32;
    }

    fn check(&self, scratch: &Arena<'_>) -> Checked {
        self.animators.check(|_| Ok(()))?;
        self.rigs.check(self.animators.iter().map(|it| it.rig), scratch)?;
        let is_in_range = |it: &animator::Record| it.is_in_range(&Rig::open(self.rigs.heap.get(it.rig)));
        require(self.animators.iter().all(is_in_range), "an animator's clip, time or weight is out of range")
    }
}
