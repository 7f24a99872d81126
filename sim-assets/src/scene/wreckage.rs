//! The colliders that a running scene keeps track of, and the bodies that they become.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use sim_core::memory::{Stored, StoredSlice};
use sim_core::physics::{BodyId, ColliderId, Impact};
use sim_core::{Capacity, Error, World};

/// A collider with a name or a breaking impulse.
#[derive(Clone)]
pub(super) struct Tracked {
    pub name: Option<Arc<str>>,
    pub breaking_impulse: Option<f32>,
}

/// A collider that has become a body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Piece {
    pub body: BodyId,
    pub collider: ColliderId,
    /// Its place in [`Wreckage::tracked`].
    pub tracked: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Status {
    collider: ColliderId,
    /// The default until it is detached.
    piece: BodyId,
}

/// How many of each thing a scene's wreckage needs room for.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    pub tracked: u64,
    pub pieces: u64,
    /// All the world's colliders, if any can break.
    pub indices: u64,
}

impl Room {
    pub fn game_bytes(self) -> u64 {
        let lists = self.tracked * size_of::<Status>() as u64 + self.pieces * size_of::<Piece>() as u64;
        if self.tracked == 0 { 0 } else { lists + (self.indices + 1) * size_of::<u32>() as u64 }
    }
}

/// Handles change as bodies are added and broken, so they are state, in the world's game bytes.
#[derive(Clone)]
pub(super) struct Wreckage {
    pub tracked: Vec<Tracked>,
    statuses: StoredSlice<Status>,
    /// In the order in which they came off.
    pieces: StoredSlice<Piece>,
    piece_count: Stored<u32>,
    /// Places in `tracked`, by the index of a collider's handle.
    places: StoredSlice<u32>,
}

impl Wreckage {
    pub fn new(world: &mut World<'_>, room: Room) -> Result<Self, Error> {
        Ok(Self {
            tracked: Vec::new(),
            statuses: world.game.alloc_slice(room.tracked as usize, Status::zeroed())?,
            pieces: world.game.alloc_slice(room.pieces as usize, Piece::zeroed())?,
            piece_count: world.game.alloc(0)?,
            places: world.game.alloc_slice(room.indices as usize, 0)?,
        })
    }

    /// Whether each number in the world is a place in its list.
    pub fn is_sound(&self, world: &World<'_>) -> bool {
        let is_tracked = |place: u32| (place as usize) < self.tracked.len();
        world.game[self.piece_count] as usize <= world.game[self.pieces].len()
            && self.pieces(world).iter().all(|piece| is_tracked(piece.tracked))
            && world.game[self.places].iter().all(|&place| is_tracked(place))
    }

    pub fn collider(&self, world: &World<'_>, place: usize) -> ColliderId {
        world.game[self.statuses][place].collider
    }

    pub fn pieces<'w>(&self, world: &'w World<'_>) -> &'w [Piece] {
        &world.game[self.pieces][..world.game[self.piece_count] as usize]
    }

    /// The body that it has become. It is stale if it has not.
    pub fn piece(&self, world: &World<'_>, place: usize) -> BodyId {
        world.game[self.statuses][place].piece
    }

    /// The colliders that are still attached and can break, each with its breaking impulse.
    pub fn breakable(&self, world: &World<'_>) -> impl Iterator<Item = (ColliderId, f32)> {
        let attached = world.game[self.statuses].iter().zip(&self.tracked).filter(|it| it.0.piece == BodyId::default());
        attached.filter_map(|(status, tracked)| Some((status.collider, tracked.breaking_impulse?)))
    }

    /// For a body that has just been created. `places` has one for each of its colliders that is tracked.
    pub fn track(&self, world: &mut World<'_>, body: BodyId, places: &[Option<u32>]) -> Result<(), Error> {
        for (collider, place) in world.physics.colliders(body)?.zip(places).filter_map(|it| Some((it.0, (*it.1)?))) {
            world.game[self.statuses][place as usize] = Status { collider, piece: BodyId::default() };
            world.game[self.places].get_mut(collider.index()).into_iter().for_each(|it| *it = place);
        }
        Ok(())
    }

    /// It does nothing to one that is gone, or is a body already.
    pub fn detach(&self, world: &mut World<'_>, place: usize) -> Result<(), Error> {
        let Status { collider, piece } = world.game[self.statuses][place];
        if piece == BodyId::default() && world.physics.collider(collider).is_ok() {
            // Only a damaged import has no room.
            if self.pieces(world).len() == world.game[self.pieces].len() {
                return Err(Error::Full { capacity: Capacity::GameBytes, limit: world.game.used() as u64 });
            }
            let (body, count) = (world.physics.detach_collider(collider)?, world.game[self.piece_count]);
            world.game[self.statuses][place].piece = body;
            world.game[self.pieces][count as usize] = Piece { body, collider, tracked: place as u32 };
            world.game[self.piece_count] += 1;
        }
        Ok(())
    }

    /// Whether the next tick starts by breaking something off.
    pub fn is_breaking(&self, world: &World<'_>) -> bool {
        world.physics.events().impacts.iter().any(|impact| self.broken_by(world, impact).is_some())
    }

    /// Lets the last tick's impacts through the colliders that they were too much for, and detaches those.
    pub fn break_what_was_hit(&self, world: &mut World<'_>) -> Result<(), Error> {
        let count = if world.game[self.places].is_empty() { 0 } else { world.physics.events().impacts.len() };
        // All go through before any is detached, since several may have hit one collider.
        for index in 0..count {
            let impact = world.physics.events().impacts[index];
            if let Some((_, strength)) = self.broken_by(world, &impact) {
                world.physics.break_through(&impact, strength)?;
            }
        }
        for index in 0..count {
            if let Some((place, _)) = self.broken_by(world, &world.physics.events().impacts[index]) {
                self.detach(world, place)?;
            }
        }
        Ok(())
    }

    /// The weaker collider and its breaking impulse, if the impact reached that.
    fn broken_by(&self, world: &World<'_>, impact: &Impact) -> Option<(usize, f32)> {
        let breakable = [impact.collider_a, impact.collider_b].into_iter().filter_map(|collider| {
            let place = *world.game[self.places].get(collider.index())? as usize;
            let status = world.game[self.statuses][place];
            let is_attached = status.collider == collider && status.piece == BodyId::default();
            Some((place, self.tracked[place].breaking_impulse.filter(|_| is_attached)?))
        });
        breakable.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|weaker| impact.impulse >= weaker.1)
    }
}
