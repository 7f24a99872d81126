//! Creating, reading, changing and removing bodies.

use glam::{DVec3, Mat3, Quat, Vec3};

use super::Physics;
use crate::physics::bodies::{ARRIVING, Body, BodyDef, BodyId, BodyKind, BodyStreams, Owner, traits};
use crate::physics::colliders::{ColliderDef, flags::SENSOR};
use crate::physics::editing::Editor;
use crate::physics::shapes::Shape;
use crate::position::{Origin, Position};
use crate::{Capacity, Error, Transform};

impl Physics<'_> {
    /// Adds a body.
    pub fn create(&mut self, definition: &BodyDef) -> Result<BodyId, Error> {
        self.create_with_colliders(definition, &[])
    }

    /// Adds a body with these colliders, after that of its own shape unless that is [`Shape::Empty`]. Its velocity is that
    /// of the centre of mass of them all.
    pub fn create_with_colliders(&mut self, definition: &BodyDef, colliders: &[ColliderDef]) -> Result<BodyId, Error> {
        self.create_when(true, definition, colliders)
    }

    /// The same, only before the world's first tick. No collider has looked for pairs by then, so a static one need not
    /// search the tree of awake ones, which is slow until that tick sorts it.
    #[doc(hidden)]
    pub fn create_at_start(&mut self, definition: &BodyDef, colliders: &[ColliderDef]) -> Result<BodyId, Error> {
        self.create_when(false, definition, colliders)
    }

    fn create_when(
        &mut self,
        has_ticked: bool,
        definition: &BodyDef,
        colliders: &[ColliderDef],
    ) -> Result<BodyId, Error> {
        definition.validate()?;
        colliders.iter().try_for_each(ColliderDef::validate)?;
        let (seconds, mut editor) = (self.tick_seconds(), self.editor());
        editor.has_ticked = has_ticked;
        editor.create(definition, colliders, seconds).inspect(|_| self.raise_marks())
    }

    /// Removes a body with its colliders and joints, and wakes whatever rested on it.
    pub fn remove(&mut self, body: BodyId) -> Result<(), Error> {
        if self.space.bodies.is(self.space.bodies.find(body)?, traits::CHARACTER) {
            self.characters.remove(body.slot());
        }
        let editor = &mut Editor::new(&mut self.space, &mut self.contacts);
        self.joints.remove_all_of(body.slot(), editor);
        editor.remove(body.slot());
        self.vehicles.remove(body.slot());
        self.water.set_wave(body.slot(), None)?;
        self.owners.clear(body.index());
        self.history.forget(body.slot());
        Ok(())
    }

    /// Changes anything about a body, and wakes it. Its handle, joints and ignored pairs stay.
    ///
    /// Start from its [`definition`](Self::definition). Joints keep their places on the body. A new shape replaces all its
    /// colliders, and a new density, surface or filter goes to each of them.
    pub fn redefine(&mut self, body: BodyId, definition: &BodyDef) -> Result<(), Error> {
        let before = self.definition(body)?;
        // Ticks may have taken it beyond the range of what a caller can ask for, so its place and motion are checked only
        // if they change.
        let changed = |new: Vec3, old: Vec3| Vec3::select(new.cmpeq(old), Vec3::ZERO, new);
        let (position, velocity) =
            (changed(definition.position, before.position), changed(definition.velocity, before.velocity));
        BodyDef { position, velocity, spin: changed(definition.spin, before.spin), ..*definition }.validate()?;
        let form = |it: &BodyDef| (it.kind, it.shape, it.rotation, it.sensor, it.one_way);
        if self.refuse_character(body).is_err() && (form(definition) != form(&before) || definition.spin != Vec3::ZERO)
        {
            return Err(Error::CharacterIsCapsule);
        }
        self.replace(body, definition, &before)
    }

    pub(super) fn replace(&mut self, body: BodyId, definition: &BodyDef, before: &BodyDef) -> Result<(), Error> {
        let editor = &mut Editor::new(&mut self.space, &mut self.contacts);
        let has_jumped = editor.redefine(body.slot(), definition, before, self.parameters.tick_seconds)?;
        self.joints.follow_change(body.slot(), has_jumped, editor);
        Ok(())
    }

    /// Puts a body somewhere else at once, with no sweep. It keeps its velocity.
    pub fn teleport(&mut self, body: BodyId, position: impl Into<DVec3>, rotation: Quat) -> Result<(), Error> {
        let mut definition = self.definition(body)?.at_precise(position.into()).with_rotation(rotation);
        if self.space.bodies.flags[self.space.bodies.find(body)?] & ARRIVING != 0 {
            (definition.velocity, definition.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.redefine(body, &definition).map(|()| self.history.forget(body.slot()))
    }

    /// Changes what moves a body. It keeps its velocity, unless it becomes static.
    pub fn set_kind(&mut self, body: BodyId, kind: BodyKind) -> Result<(), Error> {
        self.redefine(body, &BodyDef { kind, ..self.definition(body)? })
    }

    /// Gives a body one shape in place of all that it has. Its mass follows from its density again, unless that was
    /// overridden.
    pub fn set_shape(&mut self, body: BodyId, shape: Shape) -> Result<(), Error> {
        self.redefine(body, &BodyDef { shape, ..self.definition(body)? })
    }

    /// Stops two bodies from colliding, and from sensing each other, or lets them again.
    pub fn set_ignored(&mut self, a: BodyId, b: BodyId, ignored: bool) -> Result<(), Error> {
        if self.space.bodies.find(a)? == self.space.bodies.find(b)? {
            return Err(Error::IgnoresItself);
        }
        let (slots, pairs) = ([a.slot(), b.slot()], &self.space.exclusions.ignored);
        let (edge, limit) = (pairs.between(slots).next(), pairs.capacity());
        match (edge, ignored) {
            (None, true) if pairs.len() == limit => {
                return Err(Error::Full { capacity: Capacity::IgnoredPairs, limit: limit as u64 });
            }
            (None, true) => self.editor().relink(slots, |exclusions| exclusions.ignored.push(slots)),
            (Some(edge), false) => self.editor().relink(slots, |exclusions| exclusions.ignored.swap_remove(edge)),
            _ => {}
        }
        self.raise_marks();
        Ok(())
    }

    /// One body's state.
    pub fn body(&self, body: BodyId) -> Result<Body, Error> {
        let (bodies, row) = (&self.space.bodies, self.space.bodies.find(body)?);
        let centre = bodies.origin(row).position(bodies.centre(row, bodies.origin(row)));
        Ok(Body {
            kind: bodies.kind(row),
            position: Vec3::from_array(bodies.position.get(row)),
            precise_position: bodies.place(row).precise(),
            rotation: Quat::from_array(bodies.rotation.get(row)),
            centre_of_mass: centre.rounded,
            precise_centre_of_mass: centre.precise(),
            velocity: bodies.velocity_of(row),
            spin: bodies.spin_of(row),
            mass: bodies.mass(row),
            asleep: bodies.kind(row) != BodyKind::Static && row >= bodies.awake(),
        })
    }

    /// All that there is to say of a body as it is now. Creating this would make a copy of it, but for
    /// [colliders](Self::colliders) that were given apart: with those, its shape is [`Shape::Empty`].
    pub fn definition(&self, body: BodyId) -> Result<BodyDef, Error> {
        let (bodies, row) = (&self.space.bodies, self.space.bodies.find(body)?);
        let Body { kind, rotation, velocity, spin, .. } = self.body(body)?;
        let (Position { rounded: position, remainder }, events) = (bodies.place(row), bodies.is(row, traits::WATCHED));
        let mut definition =
            BodyDef { position, remainder, rotation, velocity, spin, events, ..BodyDef::new(kind, Shape::Empty) };
        self.space.own(row).record().definition(&self.space.shapes).describe(&mut definition);
        bodies.extra(row).describe(&mut definition);
        Ok(definition)
    }

    /// A dynamic body's inertia about its centre of mass, in its own frame and in kg m². Locks do not change it.
    pub fn inertia(&self, body: BodyId) -> Result<Mat3, Error> {
        let (bodies, row) = (&self.space.bodies, self.space.bodies.find(body)?);
        if bodies.is_dynamic(row) { Ok(bodies.inertia(row)) } else { Err(Error::NotDynamic) }
    }

    /// Where to draw a body, `fraction` of the way through the last tick. Rules must not read it.
    ///
    /// It is simply where the body is if that has just been created, teleported or restored, or if the world has no
    /// [`draw_bytes`](crate::Capacities::draw_bytes).
    pub fn interpolated(&self, body: BodyId, fraction: f32) -> Result<Transform, Error> {
        self.interpolated_from(Vec3::ZERO, body, fraction)
    }

    /// The same, measured from `origin`, such as a camera's in a large world.
    pub fn interpolated_from(&self, origin: Vec3, body: BodyId, fraction: f32) -> Result<Transform, Error> {
        Ok(self.history.interpolate(&self.space.bodies, self.space.bodies.find(body)?, fraction, Origin(origin)))
    }

    pub(crate) fn frame(&self, body: BodyId, origin: Origin) -> Result<crate::physics::Frame<f32>, Error> {
        Ok(self.space.bodies.pose(self.space.bodies.find(body)?, origin))
    }

    /// Whether the handle names a living body.
    pub fn contains(&self, body: BodyId) -> bool {
        self.space.bodies.find(body).is_ok()
    }

    /// Every living body.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.space.bodies.slot.iter().map(|&slot| self.space.bodies.id_in(slot))
    }

    /// Every body's state, for bulk work such as drawing.
    pub fn streams(&self) -> BodyStreams<'_> {
        let (bodies, rows) = (&self.space.bodies, self.space.bodies.len());
        BodyStreams {
            awake: bodies.awake(),
            position: bodies.position.columns(rows),
            remainder: bodies.remainder.columns(rows),
            rotation: bodies.rotation.columns(rows),
            velocity: bodies.velocity.columns(rows),
            spin: bodies.spin.columns(rows),
        }
    }

    /// The least and the greatest corner of the solid, static colliders on some layers.
    pub(crate) fn static_bounds(&self, mask: u32) -> Option<[Vec3; 2]> {
        let rows = (0..self.space.bodies.len()).filter(|&row| self.space.bodies.kind(row) == BodyKind::Static);
        let colliders = rows
            .flat_map(|row| self.space.colliders_of(row))
            .filter(|it| !it.is(SENSOR) && it.filter().layer & mask != 0);
        colliders
            .map(|it| self.space.tight_bounds(it, Origin::WORLD))
            .reduce(|all, one| all.union(one))
            .map(|all| [all.min, all.max])
    }

    pub(crate) fn put_owner(&mut self, body: BodyId, owner: Owner, origin: u32) -> Result<(), Error> {
        self.space.bodies.find(body).map(|_| self.owners.set(body.index(), owner, origin))
    }

    /// With its origin.
    pub(crate) fn any_owner(&self, body: BodyId) -> Option<(Owner, u32)> {
        self.owners.get(body.index()).filter(|_| self.contains(body))
    }

    /// The bodies whose owners are wanted, from the slot `first` on.
    pub(crate) fn owned(&self, first: usize, wanted: impl Fn(&Owner) -> bool) -> impl Iterator<Item = BodyId> {
        let owners = self.owners.iter().enumerate().skip(first);
        owners.filter(move |it| wanted(it.1)).map(|(slot, _)| self.space.bodies.id_in(slot as u32))
    }

    /// An error unless `count` more bodies fit.
    pub(crate) fn check_room_for(&self, count: usize) -> Result<(), Error> {
        let slots = &self.space.bodies.slot;
        (count <= slots.room())
            .then_some(())
            .ok_or(Error::Full { capacity: Capacity::Bodies, limit: slots.capacity() as u64 })
    }
}
