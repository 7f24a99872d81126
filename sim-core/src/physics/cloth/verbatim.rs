//! Fabrics and cloths as a scene dump reads and restores them.

use glam::Vec3;

use super::store::{KILOGRAMS_PER_SQUARE_METRE, PinRecord};
use super::{ClothDef, ClothId, Cloths, Fabric, FabricId, Pin};
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s};
use crate::memory::NONE;
use crate::physics::BodyId;
use crate::physics::constants::{MASS_KILOGRAMS, MAX_METRES_PER_SECOND};
use crate::physics::geometry::Aabb;
use crate::position::Origin;
use crate::rounding::preimage;
use crate::{Error, check};

/// Where a cloth's points are, and how they move.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClothCarry<'a> {
    /// Of each from the position in its definition.
    pub offsets: &'a [Vec3],
    /// Of each, or of none if it is at rest.
    pub velocities: &'a [Vec3],
    /// The time of its gusts.
    pub gust_seconds: f32,
}

impl ClothCarry<'_> {
    /// The checks that restoring it makes, for a fabric of this many points.
    pub fn validate(&self, points: usize) -> Result<(), Error> {
        let velocities = if self.velocities.is_empty() { points } else { self.velocities.len() };
        for (what, found) in
            [("offsets, one for each point", self.offsets.len()), ("velocities, one for each point", velocities)]
        {
            (found == points).then_some(()).ok_or(Error::WrongCount { what, found, needed: points })?;
        }
        self.offsets.iter().try_for_each(|&it| check::vector("an offset", it).map(drop))?;
        self.velocities.iter().try_for_each(|&it| check::vector("a point's velocity", it).map(drop))?;
        check::magnitude("gust_seconds", self.gust_seconds).map(drop)
    }
}

#[doc(hidden)]
impl Fabric<'_> {
    /// The points along each edge, if it is a grid. Only a grid has rows against shear.
    pub fn grid_size(&self) -> Option<[u32; 2]> {
        let columns = self.triangles[0][1];
        (!self.edges[1].is_empty()).then(|| [columns, self.points.len() as u32 / columns])
    }
}

#[doc(hidden)]
impl Cloths<'_> {
    /// Every fabric, by index.
    pub fn fabric_ids(&self) -> impl Iterator<Item = FabricId> {
        self.fabrics.heap.ids().map(FabricId)
    }

    /// Chooses the index and generation of each simulated and each cosmetic cloth that is about to be created.
    pub fn foretell_handles(&mut self, [simulated, cosmetic]: [&[[u32; 2]]; 2]) -> Result<(), Error> {
        self.simulated.list.foretell(simulated).and_then(|()| self.cosmetic.list.foretell(cosmetic))
    }

    /// A cloth's definition, at its origin; its index and generation in its own pool; and the time of its gusts.
    pub fn verbatim(&self, cloth: ClothId) -> Result<(ClothDef, [u32; 2], f32), Error> {
        let (opened, store) = (self.get(cloth)?, if cloth.is_cosmetic() { &self.cosmetic } else { &self.simulated });
        let record = store.list.get(cloth.handle(), "cloth")?;
        let (points, [bending, shear, stretch]) = (record.points as f32, record.stiffness);
        let fits = |mass: f32| mass / points == record.point_mass;
        let mass =
            preimage(record.point_mass * points, |it| fits(it) && it >= MASS_KILOGRAMS.0 && it <= MASS_KILOGRAMS.1);
        let definition = ClothDef {
            mass: Some(mass).filter(|_| !fits(KILOGRAMS_PER_SQUARE_METRE * opened.fabric.summary.area)),
            stretch,
            shear,
            bending,
            thickness: record.thickness,
            friction: record.friction,
            drag: record.drag,
            damping: record.damping,
            layer: record.layer,
            mask: record.mask,
            cosmetic: cloth.is_cosmetic(),
            ..ClothDef::new(opened.fabric_id).at(opened.origin)
        };
        Ok((definition, bytemuck::cast(cloth.handle()), record.seconds))
    }

    /// What holds each of its fabric's pinned points. A pin on a node also has its place on the body, as the last pose left it.
    pub fn pins(&self, cloth: ClothId) -> Result<impl Iterator<Item = (Pin, Vec3)>, Error> {
        let store = if cloth.is_cosmetic() { &self.cosmetic } else { &self.simulated };
        Ok(store.pins_of(store.list.get(cloth.handle(), "cloth")?).iter().map(|it| {
            let pin = match it {
                PinRecord { is_held: 0, .. } => Pin::Loose,
                _ if it.body == BodyId::default() => Pin::World(it.place.precise()),
                PinRecord { node: NONE, .. } => Pin::Body(it.body, it.place.rounded),
                _ => Pin::Node(it.body, it.node, it.in_node),
            };
            (pin, it.place.rounded)
        }))
    }

    /// The reverse, for one point.
    pub fn restore_pin(&mut self, cloth: ClothId, point: u32, (pin, on_body): (Pin, Vec3)) -> Result<(), Error> {
        check::vector("a pin", on_body)?;
        self.set_pin(cloth, point, pin)?;
        if let Pin::Node(..) = pin {
            let index = self.pin_index(cloth, point)?;
            self.store_mut(cloth).parts(cloth.handle())?.pins[index].place.rounded = on_body;
        }
        Ok(())
    }

    /// Creates a cloth with its points as they are given, and its pins fixed in the world there.
    pub fn restore(&mut self, definition: &ClothDef, carry: &ClothCarry<'_>) -> Result<ClothId, Error> {
        carry.validate(self.fabric(definition.fabric)?.points.len())?;
        let (cloth, origin) = (self.create(definition)?, Origin(definition.position.round() + 0.0));
        let (shift, last) = (definition.place().seen_from(origin), carry.offsets.len() - 1);
        let store = if cloth.is_cosmetic() { &mut self.cosmetic } else { &mut self.simulated };
        let parts = store.parts(cloth.handle())?;
        for lane in 0..parts.blocks.len() * BLOCK_LANES {
            let (block, point) = (&mut parts.blocks[lane / BLOCK_LANES], lane.min(last));
            let velocity = carry.velocities.get(point).copied().unwrap_or_default();
            Vec3s::<f32>::splat(carry.offsets[point] + shift).set(&mut block.position, lane % BLOCK_LANES);
            Vec3s::<f32>::splat(velocity).set(&mut block.velocity, lane % BLOCK_LANES);
        }
        let speed = carry.velocities.iter().map(|it| it.length()).fold(0.0, Lanes::max);
        parts.record.bounds = Aabb::of_points(carry.offsets.iter().map(|&it| it + shift));
        (parts.record.origin, parts.record.seconds) = (origin, carry.gust_seconds);
        parts.record.speed = Lanes::min(speed, MAX_METRES_PER_SECOND);
        for (pin, &point) in parts.pins.iter_mut().zip(Fabric::open(self.fabrics.heap.get(parts.record.fabric)).pinned)
        {
            *pin = PinRecord::new(Pin::World(origin.position(carry.offsets[point as usize] + shift).precise()));
        }
        Ok(cloth)
    }
}
