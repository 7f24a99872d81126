//! What a tick tells its caller.

use core::ops::AddAssign;

use crate::Capacity;

/// What one tick did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TickReport {
    /// Work that found no room.
    pub dropped: Dropped,
    /// Work for which an owned world moved to a larger region, and so allocated. Its
    /// [`capacities`](crate::World::capacities) are now the ones to start with.
    pub grown: Dropped,
    /// Bodies that are awake after the tick.
    pub awake_bodies: u32,
    /// Contact patches that were solved.
    pub solved_contacts: u32,
    /// What the solver spent on hard islands.
    pub effort: Effort,
}

/// The work that a tick added for its hard islands, such as heavy things on light ones.
///
/// A unit is about the work of taking one contact through one sub-step. It is counted, never timed, so it is the same on
/// every CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effort {
    /// Never more than the budget.
    pub spent: u32,
    /// The world's [`solver_budget`](crate::Settings::solver_budget).
    pub budget: u32,
    /// The islands that it went to.
    pub islands: u32,
    /// Whether an island got less than it needed, and so may sag or stretch.
    pub ran_out: bool,
}

/// Work that found no room, counted by the capacity to raise.
///
/// A pair or contact is tried again on the next tick, and counted again if it still does not fit; meanwhile its bodies
/// pass through each other. Apart from cosmetic particles, the counts are the same on every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Pairs of nearby bodies.
    pub pairs: u64,
    /// Contact patches.
    pub contacts: u64,
    /// Events. The beginning or end of a touch is late, and never lost while it is still true.
    pub events: u64,
    /// Touches whose beginning is late, because there was no room to remember it.
    pub touches: u64,
    /// Simulated particles.
    pub particles: u64,
    /// Cosmetic particles. A tick that is run again after a rollback emits none, so rules must not read this.
    pub cosmetic_particles: u64,
}

impl Dropped {
    /// Each capacity that was too small, with its count.
    pub fn by_capacity(&self) -> impl Iterator<Item = (Capacity, u64)> + use<> {
        let counts = [
            (Capacity::Pairs, self.pairs),
            (Capacity::Contacts, self.contacts),
            (Capacity::Events, self.events),
            (Capacity::Touches, self.touches),
            (Capacity::Particles, self.particles),
            (Capacity::CosmeticParticles, self.cosmetic_particles),
        ];
        counts.into_iter().filter(|&(_, count)| count > 0)
    }

    /// The sum of the counts.
    pub fn total(&self) -> u64 {
        self.by_capacity().map(|(_, count)| count).sum()
    }
}

impl AddAssign for Dropped {
    fn add_assign(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.contacts += other.contacts;
        self.events += other.events;
        self.touches += other.touches;
        self.particles += other.particles;
        self.cosmetic_particles += other.cosmetic_particles;
    }
}

macro_rules! phases {
    ($($(#[$meta:meta])* $phase:ident $name:literal,)*) => {
        /// The parts of a frame, in order. A tick reports those from steering to animation; the others are the game's
        /// and the platform's to [report](crate::telemetry::Telemetry::finished).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Phase {
            $($(#[$meta])* $phase,)*
        }

        impl Phase {
            /// Every phase.
            pub const ALL: &[Self] = &[$(Self::$phase,)*];

            /// Its name in lower case, such as `broad_phase`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$phase => $name,)*
                }
            }
        }
    };
}

phases! {
    /// The platform reads its devices.
    Input "input",
    /// The game's own rules.
    Rules "rules",
    /// Flushes the tables, moves the agents, and aims the ragdolls.
    Steering "steering",
    /// Finds pairs of bodies that are near each other.
    BroadPhase "broad_phase",
    /// Finds where they touch.
    NarrowPhase "narrow_phase",
    /// Solves the contacts and joints, and moves the bodies.
    Solver "solver",
    /// Stops fast bodies where they hit, and updates bounds.
    Continuous "continuous",
    /// Moves the characters.
    Characters "characters",
    /// Puts islands to sleep.
    Sleep "sleep",
    /// Looks into sensors, and lists the events.
    Events "events",
    /// Moves the cloths, and the bodies that they push.
    Cloth "cloth",
    /// Retires, emits and moves particles.
    Particles "particles",
    /// Advances the animators.
    Animation "animation",
    /// The game fills and finishes its render queue.
    Draw "draw",
    /// The renderer hands the frame to the GPU.
    Submit "submit",
}

impl Phase {
    /// Whether it is part of the rigid-body step.
    pub fn is_physics(self) -> bool {
        (Self::BroadPhase as u8..=Self::Events as u8).contains(&(self as u8))
    }
}
