//! The plug-in's own notes on an entity.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::Vec3;

use crate::frame::Pose;

/// On every body, collider and joint. It is small, since each tick reads that of every body.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(on_add = number)]
pub(crate) struct Tracked {
    /// Entities go into the core in this order, since their ids and their order in queries differ after a rollback.
    pub arrival: u64,
    /// The index of its body, if it has one.
    pub slot: Option<u32>,
    /// Whether it has nothing to copy back until it wakes.
    pub is_settled: bool,
    /// Whether its `Transform` is just its body's pose: it has no parent, and the core moves it.
    pub is_plain: bool,
    /// Whether it is position-based, and so sweeps to its `Transform`.
    pub is_swept: bool,
}

impl Default for Tracked {
    fn default() -> Self {
        Self { arrival: 0, slot: None, is_settled: true, is_plain: false, is_swept: false }
    }
}

/// How many entities have been tracked.
#[derive(Resource, Default)]
pub(crate) struct Arrivals(pub u64);

fn number(mut world: DeferredWorld, context: HookContext) {
    let Some(mut arrivals) = world.get_resource_mut::<Arrivals>() else { return };
    arrivals.0 += 1;
    let fresh = Tracked { arrival: arrivals.0, ..Tracked::default() };
    *world.get_mut(context.entity).expect("it was just added") = fresh;
}

/// What a body's components held when they last agreed with the core. Whatever differs, the game has written.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(crate) struct Agreed {
    /// In its parent's frame.
    pub pose: Pose,
    /// The same before the last tick.
    pub previous: Pose,
    /// What was last put in the `Transform`, which between ticks is between those two.
    pub shown: Pose,
    pub scale: Vec3,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// Whether the game left its `Transform` alone between ticks. A sweep is eased only then.
    pub was_left_alone: bool,
}

impl Agreed {
    pub fn place(&mut self, pose: Pose) {
        (self.pose, self.previous, self.shown) = (pose, pose, pose);
    }
}
