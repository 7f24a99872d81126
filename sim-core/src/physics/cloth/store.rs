//! The state of one pool's cloths.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::block::PointBlock;
use super::definition::{ClothDef, Pin};
use super::fabric::Fabric;
use crate::lanes::{BLOCK_LANES, Quats, Vec3s};
use crate::memory::NONE;
use crate::memory::slot_map::SlotMap;
use crate::memory::slots::Handle;
use crate::memory::state::{Single, state};
use crate::memory::stream::Stream;
use crate::physics::BodyId;
use crate::physics::bodies::Bodies;
use crate::physics::geometry::{Aabb, Pose};
use crate::position::{Origin, Position};
use crate::{Capacities, Capacity, Error};

pub const KILOGRAMS_PER_SQUARE_METRE: f32 = 0.3;
/// A cloth's force on this many bodies is warm started. Any more are held as well, but are slower to settle.
pub const MOST_LOADS: usize = 16;

/// The force and the torque that a cloth last put on a body.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Load {
    pub body: BodyId,
    pub wrench: [Vec3; 2],
    /// The body's, at the start of the tick.
    pub spin: Vec3,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    pub fabric: u32,
    pub first_block: u32,
    /// Zero in a free slot.
    pub points: u32,
    pub first_pin: u32,
    pub pins: u32,
    /// In whole metres, so that moving it is exact.
    pub origin: Origin,
    /// From the origin.
    pub bounds: Aabb,
    pub point_mass: f32,
    /// Against bending, shear and stretch.
    pub stiffness: [f32; 3],
    pub thickness: f32,
    pub friction: f32,
    pub drag: f32,
    pub damping: f32,
    pub layer: u32,
    pub mask: u32,
    /// Of its fastest point.
    pub speed: f32,
    pub still_seconds: f32,
    pub is_asleep: u32,
    /// The time of the gusts.
    pub seconds: f32,
    /// The share by which its tethers are let out, while a body draws on them.
    pub give: f32,
    /// How often the rows against stretch were solved again in each of the last sub-steps.
    pub extra_passes: u32,
    pub loads: [Load; MOST_LOADS],
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PinRecord {
    pub is_held: u32,
    /// It names nothing for the world.
    pub body: BodyId,
    pub node: u32,
    /// In the world or in the body's frame, and for a node also in that one's.
    pub place: Position,
    pub in_node: Vec3,
    /// Whether it has been through a tick, and its place on its body then.
    pub has_held: u32,
    pub last: Vec3,
}

/// The capacity that counts a pool's points, and the world's.
pub type Room<'a> = (Capacity, &'a Capacities);

const fn if_used((points, capacities): Room<'_>, count: u32) -> u32 {
    if capacities.get(points) == 0 { 0 } else { count }
}

state! {
    pub struct Store<'r>(room: Room<'_>) {
        pub list: SlotMap<'r, Record> = if_used(room, room.1.cloths),
        pub blocks: Stream<'r, PointBlock> = if_used(room, room.1.get(room.0) / BLOCK_LANES as u32 + room.1.cloths),
        pub pins: Stream<'r, PinRecord> = if_used(room, room.1.cloth_pins),
        pub points: Single<'r, u32> = (),
    }
    outside {
        limit: Limit = room.1.get(room.0),
    }
}

/// The most points.
struct Limit(u32);

impl Limit {
    const fn bytes(_: u32) -> u64 {
        0
    }

    fn carve(_: &mut crate::memory::layout::Carver<'_>, points: u32) -> Self {
        Self(points)
    }

    fn copy_from(&mut self, _: &Self) {}
}

/// All of one cloth.
pub struct Parts<'a> {
    pub record: &'a mut Record,
    pub blocks: &'a mut [PointBlock],
    pub pins: &'a mut [PinRecord],
}

impl Record {
    fn block_range(&self) -> Range<usize> {
        self.first_block as usize..self.first_block as usize + (self.points as usize).div_ceil(BLOCK_LANES)
    }

    fn pin_range(&self) -> Range<usize> {
        self.first_pin as usize..(self.first_pin + self.pins) as usize
    }

    pub fn wake(&mut self) {
        (self.is_asleep, self.still_seconds) = (0, 0.0);
    }

    /// In the world, with all that may be resting on it.
    pub fn region(&self) -> Aabb {
        self.bounds.grown(2.0 * self.thickness).in_world(self.origin)
    }
}

impl PinRecord {
    pub fn new(pin: Pin) -> Self {
        let on = |body: BodyId, node: u32, at: Vec3| Self {
            is_held: 1,
            body,
            node,
            place: Position { rounded: at, remainder: Vec3::ZERO },
            in_node: at,
            ..Self::zeroed()
        };
        match pin {
            Pin::Loose => Self::zeroed(),
            Pin::World(place) => Self { place: Position::of(place), ..on(BodyId::default(), NONE, Vec3::ZERO) },
            Pin::Body(body, at) => on(body, NONE, at),
            Pin::Node(body, node, at) => on(body, node, at),
        }
    }

    /// Where it holds its point, with the row of its body.
    pub fn target(&self, bodies: &Bodies<'_>, origin: Origin) -> Option<(Vec3, Option<usize>)> {
        if self.body == BodyId::default() {
            return (self.is_held != 0).then(|| (self.place.seen_from(origin), None));
        }
        bodies.find(self.body).ok().map(|row| (bodies.pose(row, origin).point_out(self.place.rounded), Some(row)))
    }
}

impl Store<'_> {
    /// For a definition that has been checked.
    pub fn add(
        &mut self,
        cloth: &ClothDef,
        (slot, fabric): (u32, &Fabric<'_>),
        capacity: Capacity,
    ) -> Result<Handle, Error> {
        let points = fabric.points.len();
        if *self.points as usize + points > self.limit.0 as usize {
            return Err(Error::Full { capacity, limit: self.limit.0.into() });
        }
        if fabric.pinned.len() > self.pins.room() {
            return Err(Error::Full { capacity: Capacity::ClothPins, limit: self.pins.capacity() as u64 });
        }
        let turn = Pose::new(Vec3::ZERO, Quats::splat(cloth.rotation).normalized());
        let origin =
            Origin((cloth.position + turn.turn(Aabb::of_points(fabric.points.iter().copied()).centre())).round() + 0.0);
        let placed = |point: usize| turn.turn(fabric.points[point.min(points - 1)]) + cloth.place().seen_from(origin);
        let record = Record {
            fabric: slot,
            first_block: self.blocks.len() as u32,
            points: points as u32,
            first_pin: self.pins.len() as u32,
            pins: fabric.pinned.len() as u32,
            origin,
            bounds: Aabb::of_points((0..points).map(placed)),
            point_mass: cloth.mass.unwrap_or(KILOGRAMS_PER_SQUARE_METRE * fabric.summary.area) / points as f32,
            stiffness: [cloth.bending, cloth.shear, cloth.stretch],
            thickness: cloth.thickness,
            friction: cloth.friction,
            drag: cloth.drag,
            damping: cloth.damping,
            layer: cloth.layer,
            mask: cloth.mask,
            ..Record::zeroed()
        };
        let handle = self.list.insert(record, Capacity::Cloths)?;
        for first in (0..points).step_by(BLOCK_LANES) {
            let mut block = PointBlock::zeroed();
            (0..BLOCK_LANES).for_each(|lane| Vec3s::<f32>::splat(placed(first + lane)).set(&mut block.position, lane));
            self.blocks.push(block);
        }
        for &point in fabric.pinned {
            self.pins.push(PinRecord::new(Pin::World(origin.position(placed(point as usize)).precise())));
        }
        *self.points += record.points;
        Ok(handle)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<Record, Error> {
        let record = self.list.remove(handle, "cloth")?;
        self.blocks.remove_run(record.first_block as usize, record.block_range().len());
        self.pins.remove_run(record.first_pin as usize, record.pins as usize);
        for other in self.list.iter_mut() {
            other.first_block -=
                if other.first_block > record.first_block { record.block_range().len() as u32 } else { 0 };
            other.first_pin -= if other.first_pin > record.first_pin {
                record.pins.min(other.first_pin - record.first_pin)
            } else {
                0
            };
        }
        *self.points -= record.points;
        Ok(record)
    }

    pub fn pins_in_use(&self) -> u32 {
        self.pins.len() as u32
    }

    pub fn blocks_of(&self, record: &Record) -> &[PointBlock] {
        &self.blocks[record.block_range()]
    }

    pub fn pins_of(&self, record: &Record) -> &[PinRecord] {
        &self.pins[record.pin_range()]
    }

    pub fn parts(&mut self, handle: Handle) -> Result<Parts<'_>, Error> {
        let record = self.list.get_mut(handle, "cloth")?;
        Ok(Parts { blocks: &mut self.blocks[record.block_range()], pins: &mut self.pins[record.pin_range()], record })
    }

    pub fn for_each(&mut self, mut visit: impl FnMut(Parts<'_>)) {
        for record in self.list.iter_mut() {
            visit(Parts {
                blocks: &mut self.blocks[record.block_range()],
                pins: &mut self.pins[record.pin_range()],
                record,
            });
        }
    }
}
