//! The one list of subsystems. Layout, growth, snapshots, hashes and all else that treats them alike follow from it.

use super::World;
use super::layout::OwnParts;
#[cfg(feature = "animation")]
use crate::animation::Animation;
#[cfg(feature = "audio")]
use crate::audio::Audio;
use crate::lanes::Simd;
use crate::memory::layout::Carver;
use crate::memory::library::Holdings;
use crate::memory::state::State;
#[cfg(feature = "navigation")]
use crate::navigation::Navigation;
#[cfg(feature = "particles")]
use crate::particles::Particles;
#[cfg(feature = "cloth")]
use crate::physics::Cloths;
use crate::physics::{self, Physics};
#[cfg(feature = "ragdolls")]
use crate::ragdolls::{self, Ragdolls};
#[cfg(feature = "steering")]
use crate::steering::{self, Agents};
use crate::subsystem::{Exportable, Subsystem};
#[cfg(feature = "tilemaps")]
use crate::tilemap::Tilemaps;
use crate::{Capacities, Random, Settings};

/// What the subsystems need together, for some capacities.
pub(crate) struct Sizes {
    pub bytes: u64,
    pub state_bytes: u64,
    /// They run in turn, so they share it.
    pub scratch_bytes: u64,
    pub content_items: u64,
}

/// Each entry is a field of [`World`], with its feature, the capacity that counts its content, and its scratch's size.
macro_rules! subsystems {
    ($($field:ident: $type:ident $(if $feature:literal)? $(, content $content:ident)? $(, scratch $scratch:path)?;)*) => {
        /// One bit for each subsystem that this build has.
        pub(super) const BUILT: u32 = {
            let mut bits = 0;
            $(bits = bits << 1 | cfg!(all($(feature = $feature)?)) as u32;)*
            bits
        };
        pub(super) const COUNT: usize = BUILT.count_ones() as usize;

        impl Sizes {
            pub const fn of(capacities: &Capacities) -> Self {
                let scratch_bytes = super::invariants::scratch_bytes(capacities);
                let mut sizes = Self { bytes: 0, state_bytes: 0, scratch_bytes, content_items: 0 };
                $($(#[cfg(feature = $feature)])? {
                    sizes.bytes += $type::bytes(capacities);
                    sizes.state_bytes += $type::state_bytes(capacities);
                    $(sizes.content_items += capacities.$content as u64;)?
                    $(if $scratch(capacities) > sizes.scratch_bytes {
                        sizes.scratch_bytes = $scratch(capacities);
                    })?
                })*
                sizes
            }
        }

        impl<'r> World<'r> {
            /// Lays the subsystems out after the world's own parts.
            pub(super) fn assemble(own: OwnParts<'r>, carver: &mut Carver<'r>, capacities: &Capacities) -> Self {
                let OwnParts { game, manifest, clock, tables, marks, preferences, scratch, frame, draw } = own;
                Self {
                    $($(#[cfg(feature = $feature)])? $field: $type::carve(carver, capacities),)*
                    game, manifest, clock, tables, marks, preferences, scratch, frame, draw,
                    #[cfg(feature = "std")]
                    owner: None,
                }
            }

            pub(crate) fn subsystems(&self) -> [(&'static str, &dyn Subsystem); COUNT] {
                [$($(#[cfg(feature = $feature)])? (stringify!($field), &self.$field),)*]
            }

            pub(crate) fn subsystems_mut(&mut self) -> [&mut dyn Subsystem; COUNT] {
                [$($(#[cfg(feature = $feature)])? &mut self.$field,)*]
            }

            /// The feature of each of the [`parts`](Self::parts) that a build can have.
            pub(crate) const FEATURES: &'static [&'static str] = &["", "", $(concat!($($feature)?),)*];

            /// All the state but the tables, each with its place among those.
            pub(crate) fn parts(&self) -> impl Iterator<Item = (u32, &'static str, &dyn Exportable)> {
                let parts: [(_, &dyn Exportable); 2 + COUNT] = [
                    ("game", &self.game),
                    ("clock", &self.clock),
                    $($(#[cfg(feature = $feature)])? (stringify!($field), &self.$field),)*
                ];
                Self::places().zip(parts).map(|(place, (name, part))| (place, name, part))
            }

            pub(crate) fn parts_mut(&mut self) -> impl Iterator<Item = (u32, &mut (dyn Exportable + 'r))> {
                let parts: [&mut (dyn Exportable + 'r); 2 + COUNT] =
                    [&mut self.game, &mut self.clock, $($(#[cfg(feature = $feature)])? &mut self.$field,)*];
                Self::places().zip(parts)
            }

            fn places() -> impl Iterator<Item = u32> {
                let are_built = [true, true, $(cfg!(all($(feature = $feature)?)),)*];
                (0..).zip(are_built).filter(|it| it.1).map(|it| it.0)
            }

            pub(super) fn copy_subsystems_from(&mut self, other: &Self) {
                $($(#[cfg(feature = $feature)])? self.$field.copy_from(&other.$field);)*
            }
        }
    };
}

subsystems! {
    physics: Physics, content shapes, scratch physics::scratch_bytes;
    cloths: Cloths if "cloth", content fabrics, scratch physics::cloth::scratch_bytes;
    particles: Particles if "particles";
    agents: Agents if "steering", scratch steering::scratch_bytes;
    navigation: Navigation if "navigation", content walk_graphs;
    animation: Animation if "animation", content rigs;
    ragdolls: Ragdolls if "ragdolls", scratch ragdolls::scratch_bytes;
    tilemaps: Tilemaps if "tilemaps", content tilemaps;
    audio: Audio if "audio";
}

impl Subsystem for Physics<'_> {
    fn start(&mut self, settings: &Settings, _: Random) {
        Physics::start(self, settings);
    }

    fn set_simd(&mut self, simd: Simd) {
        Physics::set_simd(self, simd);
    }

    fn holdings(&self) -> Option<Holdings<'_>> {
        Some(Physics::holdings(self))
    }

    fn usage(&self, usage: &mut Capacities) {
        usage.raise_to(&self.marks());
    }

    fn note_restore(&mut self) {
        self.forget_poses();
    }
}
