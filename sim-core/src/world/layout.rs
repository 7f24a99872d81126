//! Where each part of a world lies in its region.

use super::subsystems::Sizes;
use super::{Clock, Manifest, Preferences, World};
use crate::capacities::saturate_usize;
use crate::lanes::Simd;
use crate::memory::layout::{Carver, bytes_of};
use crate::memory::state::{Raw, RawMut, Single, State, StreamName};
use crate::memory::stream::Stream;
use crate::memory::{Arena, Persistent, REGION_ALIGNMENT};
use crate::tables::Tables;
use crate::{Capacities, Capacity, Error};

/// All of a world but its subsystems.
pub(super) struct OwnParts<'r> {
    pub game: Persistent<'r>,
    pub manifest: &'r mut Manifest,
    pub clock: Single<'r, Clock>,
    pub tables: Tables<'r>,
    pub marks: &'r mut Capacities,
    pub preferences: &'r mut Preferences,
    pub scratch: Arena<'r>,
    pub frame: Arena<'r>,
    pub draw: Arena<'r>,
}

impl Capacities {
    /// The size of the region for these capacities. It is a multiple of 64.
    pub const fn region_bytes(&self) -> usize {
        saturate_usize(World::region_bytes(self))
    }

    /// Checks each capacity against its [limit](Capacity::limit), and the region against
    /// [`MAX_REGION_BYTES`](Self::MAX_REGION_BYTES).
    pub fn validate(&self) -> Result<(), Error> {
        for &capacity in Capacity::ALL {
            capacity.check(self.get(capacity).into())?;
        }
        if self.static_bodies > self.bodies {
            return Err(Error::Full { capacity: Capacity::Bodies, limit: self.bodies.into() });
        }
        // They share the leaves of the broad phase's trees.
        let most = Capacity::Bodies.limit() as usize;
        if self.bodies as usize + self.colliders as usize > most {
            return Err(Error::TooMany { what: "bodies and colliders together", of: "a world", most });
        }
        match World::region_bytes(self) {
            bytes if bytes > Self::MAX_REGION_BYTES => Err(Error::RegionTooLarge { bytes }),
            _ => Ok(()),
        }
    }
}

impl<'r> World<'r> {
    pub(crate) const fn state_bytes(capacities: &Capacities) -> u64 {
        Self::own_state_bytes(capacities) + Sizes::of(capacities).state_bytes
    }

    const fn own_state_bytes(capacities: &Capacities) -> u64 {
        Persistent::bytes(capacities.game_bytes) + Single::<Clock>::bytes(()) + Tables::bytes(capacities)
    }

    const fn region_bytes(capacities: &Capacities) -> u64 {
        Self::own_state_bytes(capacities)
            + bytes_of::<Manifest>(1)
            + bytes_of::<Capacities>(1)
            + bytes_of::<Preferences>(1)
            + Sizes::of(capacities).bytes
            + bytes_of::<u8>(Sizes::of(capacities).scratch_bytes)
            + bytes_of::<u8>(capacities.frame_bytes as u64)
            + bytes_of::<u8>(capacities.draw_bytes as u64)
    }

    pub(super) fn carve(region: &'r mut [u8], capacities: &Capacities) -> Self {
        let (carver, sizes) = (&mut Carver(region), Sizes::of(capacities));
        let game_header = Single::carve(carver, ());
        let manifest = carver.value();
        let game = Persistent::new(game_header, Stream::carve(carver, capacities.game_bytes));
        let (clock, tables) = (Single::carve(carver, ()), Tables::carve(carver, capacities));
        let subsystems = &mut Carver(carver.slice(sizes.bytes as usize));
        let own = OwnParts {
            game,
            manifest,
            clock,
            tables,
            marks: carver.value(),
            preferences: carver.value(),
            scratch: Arena::new(carver.slice(sizes.scratch_bytes as usize)),
            frame: Arena::new(carver.slice(capacities.frame_bytes as usize)),
            draw: Arena::new(carver.slice(capacities.draw_bytes as usize)).sized_by(Capacity::DrawBytes),
        };
        let mut world = Self::assemble(own, subsystems, capacities);
        world.hand_out_simd(Simd::from_code(world.preferences.simd).unwrap_or_else(Simd::widest));
        world
    }
}

/// The tables have no fixed streams, so snapshots and hashes ask them apart.
impl State for World<'_> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        self.game.visit(name.child("game"), visitor);
        self.clock.visit(name.child("clock"), visitor);
        self.subsystems().into_iter().for_each(|(field, it)| it.visit(name.child(field), visitor));
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        self.game.visit_mut(visitor);
        self.clock.visit_mut(visitor);
        self.subsystems_mut().into_iter().for_each(|it| it.visit_mut(visitor));
    }

    fn copy_from(&mut self, other: &Self) {
        self.game.copy_from(&other.game);
        self.clock.copy_from(&other.clock);
        self.tables.copy_from(&other.tables);
        self.copy_subsystems_from(other);
        (*self.marks, *self.preferences) = (*other.marks, *other.preferences);
    }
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
