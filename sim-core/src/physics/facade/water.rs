//! Adding, changing and asking about water.

use glam::DVec3;

use super::Physics;
use crate::physics::bodies::BodyId;
use crate::physics::waking::wake_within;
use crate::physics::water::{Volume, WaterDef, WaterId, Wave};
use crate::position::Position;
use crate::{Capacity, Error};

/// Each change wakes what is in the water.
impl Physics<'_> {
    /// Adds a volume of water. Volumes may abut, as along a river, and where they overlap a body is borne only once.
    pub fn add_water(&mut self, definition: &WaterDef) -> Result<WaterId, Error> {
        definition.validate()?;
        let handle = self.water.volumes.insert(Volume::new(definition), Capacity::Waters)?;
        self.wake_in(&Volume::new(definition));
        self.raise_marks();
        Ok(WaterId(handle))
    }

    /// Changes a volume, as to raise its level.
    pub fn redefine_water(&mut self, water: WaterId, definition: &WaterDef) -> Result<(), Error> {
        definition.validate()?;
        let before = core::mem::replace(self.water.volumes.get_mut(water.0, "water")?, Volume::new(definition));
        if before.definition() != *definition {
            [before, Volume::new(definition)].iter().for_each(|volume| self.wake_in(volume));
        }
        Ok(())
    }

    /// Removes a volume.
    pub fn remove_water(&mut self, water: WaterId) -> Result<(), Error> {
        self.water.volumes.remove(water.0, "water").map(|volume| self.wake_in(&volume))
    }

    /// One volume, as it is now.
    pub fn water(&self, water: WaterId) -> Result<WaterDef, Error> {
        self.water.volumes.get(water.0, "water").map(Volume::definition)
    }

    /// Every volume.
    pub fn water_ids(&self) -> impl Iterator<Item = WaterId> {
        self.water.volumes.handles().map(WaterId)
    }

    /// The water that a point is in, and how far that is under its level. Of several, it is the one with the highest.
    pub fn water_at(&self, point: impl Into<DVec3>) -> Result<Option<(WaterId, f32)>, Error> {
        Ok(self.water.at(Position::of(point.into()).checked("point")?, 0.0, u32::MAX).map(|(id, _, depth)| (id, depth)))
    }

    /// Gives a body or a character a surface of its own, until this is called again. Each takes one of
    /// [`Capacities::waves`](crate::Capacities::waves).
    pub fn set_wave(&mut self, body: BodyId, wave: Option<Wave>) -> Result<(), Error> {
        self.space.bodies.find(body)?;
        wave.iter().try_for_each(Wave::validate)?;
        if self.water.wave(body.slot()) == wave {
            return Ok(());
        }
        self.water.set_wave(body.slot(), wave)?;
        self.raise_marks();
        self.wake(body)
    }

    fn wake_in(&mut self, volume: &Volume) {
        wake_within(&mut self.space, &mut self.contacts, volume.bounds());
    }
}
