//! Where each part of a world lies in its region.

use super::{Clock, Manifest, Preferences, World};
use crate::animation::Animation;
use crate::audio::Audio;
use crate::lanes::Simd;
use crate::memory::layout::{Carver, bytes_of};
use crate::memory::state::{Raw, RawMut, Single, State, StreamName};
use crate::memory::stream::Stream;
use crate::memory::{Arena, Persistent, REGION_ALIGNMENT};
use crate::navigation::Navigation;
use crate::particles::Particles;
use crate::physics::{self, Physics};
use crate::steering::{self, Agents};
use crate::tables::Tables;
use crate::tilemap::Tilemaps;
use crate::{Capacities, Capacity, Error};

/// Lays out and visits the subsystems from one list, so that none can be forgotten by one of those.
macro_rules! subsystems {
    ($($field:ident: $type:ident),*) => {
        impl<'r> World<'r> {
            pub(crate) const fn state_bytes(capacities: &Capacities) -> u64 {
                Persistent::bytes(capacities.game_bytes) + Single::<Clock>::bytes(()) + Tables::bytes(capacities)
                    $(+ $type::state_bytes(capacities))*
            }

            /// In the order of [`carve`](Self::carve).
            pub(crate) const fn region_bytes(capacities: &Capacities) -> u64 {
                Persistent::bytes(capacities.game_bytes)
                    + bytes_of::<Manifest>(1)
                    + Single::<Clock>::bytes(())
                    + Tables::bytes(capacities)
                    $(+ $type::bytes(capacities))*
                    + bytes_of::<Capacities>(1)
                    + bytes_of::<Preferences>(1)
                    + bytes_of::<u8>(scratch_bytes(capacities))
                    + bytes_of::<u8>(capacities.frame_bytes as u64)
                    + bytes_of::<u8>(capacities.draw_bytes as u64)
            }

            pub(super) fn carve(region: &'r mut [u8], capacities: &Capacities) -> Self {
                let carver = &mut Carver(region);
                let game_header = Single::carve(carver, ());
                let mut world = Self {
                    manifest: carver.value(),
                    game: Persistent::new(game_header, Stream::carve(carver, capacities.game_bytes)),
                    clock: Single::carve(carver, ()),
                    tables: Tables::carve(carver, capacities),
                    $($field: $type::carve(carver, capacities),)*
                    marks: carver.value(),
                    preferences: carver.value(),
                    scratch: Arena::new(carver.slice(scratch_bytes(capacities) as usize)),
                    frame: Arena::new(carver.slice(capacities.frame_bytes as usize)),
                    draw: Arena::new(carver.slice(capacities.draw_bytes as usize)).sized_by(Capacity::DrawBytes),
                };
                world.hand_out_simd(Simd::from_code(world.preferences.simd).unwrap_or_else(Simd::widest));
                world
            }
        }

        /// The tables have no fixed streams, so snapshots and hashes ask them apart.
        impl State for World<'_> {
            fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
                self.game.visit(name.child("game"), visitor);
                self.clock.visit(name.child("clock"), visitor);
                $(self.$field.visit(name.child(stringify!($field)), visitor);)*
            }

            fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
                self.game.visit_mut(visitor);
                self.clock.visit_mut(visitor);
                $(self.$field.visit_mut(visitor);)*
            }

            fn copy_from(&mut self, other: &Self) {
                self.game.copy_from(&other.game);
                self.clock.copy_from(&other.clock);
                self.tables.copy_from(&other.tables);
                $(self.$field.copy_from(&other.$field);)*
                (*self.marks, *self.preferences) = (*other.marks, *other.preferences);
            }
        }
    };
}

subsystems! {
    physics: Physics, particles: Particles, agents: Agents, navigation: Navigation, animation: Animation,
    tilemaps: Tilemaps, audio: Audio
}

const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let (physics, steering) = (physics::scratch_bytes(capacities), steering::scratch_bytes(capacities));
    if physics > steering { physics } else { steering }
}

/// The part of `region` that these capacities take.
pub(super) fn check_region<'a>(region: &'a mut [u8], capacities: &Capacities) -> Result<&'a mut [u8], Error> {
    capacities.validate()?;
    let (bytes, needed, offset) = (region.len(), capacities.region_bytes(), region.as_ptr().addr() % REGION_ALIGNMENT);
    if offset != 0 && bytes > 0 {
        return Err(Error::RegionMisaligned { offset });
    }
    region.get_mut(..needed).ok_or(Error::RegionTooSmall { bytes, needed })
}
