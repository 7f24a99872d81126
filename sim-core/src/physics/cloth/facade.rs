//! The calls that a game makes.

use glam::{Mat3, Vec3};

use super::fabric::{self, Fabric, FabricDef};
use super::store::{PinRecord, Store};
use super::{Cloth, ClothDef, ClothId, Cloths, FABRICS, FabricId, Pin, Wind};
use crate::memory::NONE;
use crate::memory::slots::Handle;
use crate::physics::{BodyId, Physics};
use crate::position::{Origin, Position};
use crate::{Capacity, Error, Transform, check};

/// In the slot of a cosmetic cloth's handle.
const COSMETIC: u32 = 1 << 31;
/// A pin is within this of its body.
const FURTHEST_PIN_METRES: f32 = 1e5;

impl ClothId {
    fn new(mut handle: Handle, is_cosmetic: bool) -> Self {
        handle.slot |= if is_cosmetic { COSMETIC } else { 0 };
        Self(handle)
    }

    pub(super) fn is_cosmetic(self) -> bool {
        self.0.slot & COSMETIC != 0
    }

    pub(super) fn handle(mut self) -> Handle {
        self.0.slot &= !COSMETIC;
        self.0
    }
}

impl<'r> Cloths<'r> {
    /// Stores a fabric. It is content, not state: add and remove fabrics between ticks, but never from rules that may be rolled back.
    pub fn add_fabric(&mut self, definition: &FabricDef<'_>) -> Result<FabricId, Error> {
        definition.validate()?;
        let heap = &mut self.fabrics.heap;
        let slot = heap.reserve(definition.bytes().into(), FABRICS)?;
        let bytes = fabric::build(definition, heap.get_mut(slot)).inspect_err(|_| heap.remove(slot))?;
        Ok(FabricId(heap.seal(slot, bytes, 0)))
    }

    /// A fabric's points and triangles.
    pub fn fabric(&self, fabric: FabricId) -> Result<Fabric<'_>, Error> {
        self.fabrics.heap.find(fabric.0, FABRICS).map(|slot| Fabric::open(self.fabrics.heap.get(slot)))
    }

    /// Frees a fabric that no cloth has.
    pub fn remove_fabric(&mut self, fabric: FabricId) -> Result<(), Error> {
        const CURE: &str = "remove its cloths";
        let slot = self.fabrics.heap.find(fabric.0, FABRICS)?;
        if self.cosmetic.list.iter_mut().any(|it| it.fabric == slot) {
            return Err(Error::InUse { what: FABRICS.name, cure: CURE });
        }
        self.fabrics.remove(fabric.0, FABRICS, CURE)
    }

    /// Adds a cloth, at rest, with its pins fixed in the world where they are.
    pub fn create(&mut self, definition: &ClothDef) -> Result<ClothId, Error> {
        definition.validate()?;
        let slot = self.fabrics.heap.find(definition.fabric.0, FABRICS)?;
        let fabric = (slot, &Fabric::open(self.fabrics.heap.get(slot)));
        if definition.cosmetic {
            return self
                .cosmetic
                .add(definition, fabric, Capacity::CosmeticClothPoints)
                .map(|it| ClothId::new(it, true));
        }
        let handle = self.simulated.add(definition, fabric, Capacity::ClothPoints)?;
        self.fabrics.hold(slot);
        Ok(ClothId::new(handle, false))
    }

    /// Removes a cloth, which wakes what rests on it.
    pub fn remove(&mut self, cloth: ClothId) -> Result<(), Error> {
        self.wake(cloth)?;
        let record = self.store_mut(cloth).remove(cloth.handle())?;
        if !cloth.is_cosmetic() {
            self.fabrics.release(record.fabric);
        }
        Ok(())
    }

    /// One cloth.
    pub fn get(&self, cloth: ClothId) -> Result<Cloth<'_>, Error> {
        let store = if cloth.is_cosmetic() { &self.cosmetic } else { &self.simulated };
        let (record, heap) = (store.list.get(cloth.handle(), "cloth")?, &self.fabrics.heap);
        Ok(Cloth {
            fabric_id: FabricId(heap.id(record.fabric)),
            fabric: Fabric::open(heap.get(record.fabric)),
            origin: record.origin.0,
            asleep: record.is_asleep != 0,
            blocks: store.blocks_of(record),
        })
    }

    /// Every cloth, with the cosmetic ones last.
    pub fn ids(&self) -> impl Iterator<Item = ClothId> {
        let simulated = self.simulated.list.handles().map(|it| ClothId::new(it, false));
        simulated.chain(self.cosmetic.list.handles().map(|it| ClothId::new(it, true)))
    }

    /// Changes what holds one of the fabric's [`pinned`](FabricDef::pinned) points.
    pub fn set_pin(&mut self, cloth: ClothId, point: u32, pin: Pin) -> Result<(), Error> {
        match pin {
            Pin::Loose => {}
            Pin::World(place) => _ = Position::of(place).checked("a pin")?,
            Pin::Body(body, _) | Pin::Node(body, ..) if body == BodyId::default() => {
                return Err(Error::StaleHandle { what: "body" });
            }
            Pin::Body(_, at) | Pin::Node(_, _, at) => _ = check::vector_within("a pin", at, FURTHEST_PIN_METRES)?,
        }
        self.put_pin(cloth, point, PinRecord::new(pin))
    }

    /// Pins some points to a body or a character, where they are now.
    pub fn pin_to_body(
        &mut self,
        cloth: ClothId,
        points: &[u32],
        physics: &Physics<'_>,
        body: BodyId,
    ) -> Result<(), Error> {
        self.pin_to_node(cloth, points, physics, body, (NONE, Transform::IDENTITY))
    }

    /// The same, to a node of the rig that the body wears: its index, and its present transform in the body's frame.
    pub fn pin_to_node(
        &mut self,
        cloth: ClothId,
        points: &[u32],
        physics: &Physics<'_>,
        body: BodyId,
        (node, transform): (u32, Transform),
    ) -> Result<(), Error> {
        let (bodies, [x, y, z, translation]) = (&physics.space.bodies, transform.columns());
        let pose = bodies.pose(bodies.find(body)?, Origin(self.get(cloth)?.origin));
        let record = |cloths: &Self, point: u32| {
            cloths.pin_index(cloth, point)?;
            let at = check::vector_within(
                "a pin",
                pose.point_in(cloths.get(cloth)?.offset(point as usize)),
                FURTHEST_PIN_METRES,
            )?;
            let in_node =
                check::vector("a pin in its node's frame", Mat3::from_cols(x, y, z).inverse() * (at - translation))?;
            Ok::<_, Error>(PinRecord { in_node, ..PinRecord::new(Pin::Node(body, node, at)) })
        };
        points.iter().try_for_each(|&point| record(self, point).map(drop))?;
        points.iter().try_for_each(|&point| self.put_pin(cloth, point, record(self, point)?))
    }

    /// Moves the pins that are on nodes. `nodes` are those of a pose, and `wearer` takes the rig's frame to the body's.
    pub fn follow_pose(&mut self, cloth: ClothId, wearer: Transform, nodes: &[Transform]) -> Result<(), Error> {
        let pins = self.store_mut(cloth).parts(cloth.handle())?.pins;
        let is_on_node = |pin: &PinRecord| pin.is_held != 0 && pin.node != NONE;
        let place = |pin: &PinRecord| -> Result<Vec3, Error> {
            check::index("node", pin.node as usize, nodes.len())?;
            check::vector_within(
                "a pin",
                wearer.point(nodes[pin.node as usize].point(pin.in_node)),
                FURTHEST_PIN_METRES,
            )
        };
        pins.iter().filter(|it| is_on_node(it)).try_for_each(|pin| place(pin).map(drop))?;
        pins.iter_mut().filter(|it| is_on_node(it)).try_for_each(|pin| place(pin).map(|it| pin.place.rounded = it))
    }

    /// The wind, which starts still.
    pub fn wind(&self) -> Wind {
        *self.wind
    }

    /// Changes the wind, which wakes every cloth.
    pub fn set_wind(&mut self, wind: Wind) -> Result<(), Error> {
        wind.validate()?;
        if core::mem::replace(&mut *self.wind, wind) != wind {
            self.simulated.list.iter_mut().chain(self.cosmetic.list.iter_mut()).for_each(|record| record.wake());
        }
        Ok(())
    }

    pub(super) fn store_mut(&mut self, cloth: ClothId) -> &mut Store<'r> {
        if cloth.is_cosmetic() { &mut self.cosmetic } else { &mut self.simulated }
    }

    pub(super) fn pin_index(&self, cloth: ClothId, point: u32) -> Result<usize, Error> {
        self.get(cloth)?.fabric.pinned.binary_search(&point).map_err(|_| Error::NotPinned { point })
    }

    fn put_pin(&mut self, cloth: ClothId, point: u32, pin: PinRecord) -> Result<(), Error> {
        let index = self.pin_index(cloth, point)?;
        let stored = &mut self.store_mut(cloth).parts(cloth.handle())?.pins[index];
        if (PinRecord { has_held: 0, last: Vec3::ZERO, ..*stored }) == pin {
            return Ok(());
        }
        *stored = pin;
        self.wake(cloth)
    }

    fn wake(&mut self, cloth: ClothId) -> Result<(), Error> {
        let record = self.store_mut(cloth).list.get_mut(cloth.handle(), "cloth")?;
        record.wake();
        let region = record.region();
        if !cloth.is_cosmetic() {
            self.changed.add(region);
        }
        Ok(())
    }
}
