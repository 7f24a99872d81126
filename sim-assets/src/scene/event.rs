//! Reads an `[[event]]`, and carries it out with no allocation.

use std::sync::Arc;

use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{
    BodyDef, BodyId, CharacterDef, ColliderDef, ColliderId, Controls, JointAxis, JointDef, JointId, Physics,
};
use sim_core::{Capacity, Error};

use super::names::{Bearer, Names};
use super::shape::{self, Figure};
use super::value::{Fault, Patch, Table, Value, keys};
use super::{body, character, collider, joint, vehicle};

const ACTIONS: [&str; 5] = ["remove", "add", "detach", "change", "capacities"];

#[derive(Clone)]
pub(super) struct Event {
    pub tick: u64,
    pub action: Action,
}

#[derive(Clone)]
pub(super) enum Action {
    Remove(Arc<str>),
    Add(Arc<str>),
    Detach(Arc<str>),
    Change(Arc<str>, Box<Change>),
    Drive(Arc<str>, Patch<Controls>),
    Grow(Vec<(Capacity, u32)>),
}

#[derive(Clone)]
pub(super) enum Change {
    Body { patch: Patch<BodyDef>, figure: Option<Figure>, impulse: Option<Vec3> },
    Character { patch: Patch<CharacterDef>, walk: Option<Vec3>, jump: Option<Vec3> },
    Joint(Box<Patch<JointDef>>),
    Collider { patch: Patch<ColliderDef>, figure: Option<Figure> },
}

/// By tick, then in file order. They are read in that order too, since a collider's name becomes a body's.
pub(super) fn read_all(mut tables: Vec<Value<'_>>, names: &mut Names) -> Result<Vec<Event>, Fault> {
    tables.sort_by_cached_key(|table| table.peek("tick").and_then(|tick| tick.whole(u64::MAX).ok()));
    tables.into_iter().map(|whole| read(whole, names)).collect()
}

fn read(whole: Value<'_>, names: &mut Names) -> Result<Event, Fault> {
    let known = |more: &[&'static str]| whole.table(&[&["tick"], &ACTIONS[..], more].concat());
    let given: Vec<_> = ACTIONS.into_iter().filter_map(|key| Some((key, whole.peek(key)?))).collect();
    let (table, action) = match given[..] {
        [("remove", name)] => (known(&[])?, Action::Remove(names.find(name)?.0)),
        [("add", name)] => (known(&[])?, Action::Add(names.find(name)?.0)),
        [("detach", name)] => (known(&[])?, Action::Detach(names.detach(name)?)),
        [("capacities", table)] => (known(&[])?, Action::Grow(super::read::capacities(table)?)),
        [(_, name)] if is_driving(whole, names, name)? => {
            let (table, mut controls) = (known(&keys(vehicle::CONTROLS, &[]))?, Controls::default());
            table.fill(&mut controls, vehicle::CONTROLS, Controls::validate)?;
            (table, Action::Drive(names.find(name)?.0, table.patch(controls, vehicle::CONTROLS)))
        }
        [(_, name)] => {
            let (name, bearer) = names.find(name)?;
            let of_body =
                keys(body::FIELDS, &["impulse"]).into_iter().filter(|key| !keys(collider::FIELDS, &[]).contains(key));
            if let (Bearer::Collider(..), Some(value)) = (bearer, of_body.filter_map(|key| whole.peek(key)).next()) {
                return Err(
                    value.fault(format!("`{name}` is a collider, so it has no `{}` until it is detached", value.key()))
                );
            }
            let table = known(&match bearer {
                Bearer::Body(..) => keys(body::FIELDS, &["shape", "impulse", "bullet"]),
                Bearer::Character(_) => keys(character::FIELDS, &["walk", "jump"]),
                Bearer::Joint(joint) => keys(joint::drives(joint.kind), &[]),
                Bearer::Collider(..) => keys(collider::FIELDS, &["shape"]),
                Bearer::Vehicle => Vec::new(),
            })?;
            (table, Action::Change(name, Box::new(read_change(table, bearer.clone())?)))
        }
        [] => {
            return Err(known(&[]).err().unwrap_or_else(|| {
                whole.fault("this `event` needs `remove`, `add`, `detach`, `change` or `capacities`")
            }));
        }
        [_, (key, second), ..] => {
            return Err(second.fault(format!("an event does one thing: put `{key}` in an event of its own")));
        }
    };
    Ok(Event { tick: table.require("tick")?.whole(u64::MAX)?, action })
}

fn is_driving(whole: Value<'_>, names: &Names, name: Value<'_>) -> Result<bool, Fault> {
    let ((name, bearer), has_controls) =
        (names.find(name)?, vehicle::CONTROLS.iter().any(|it| whole.peek(it.key).is_some()));
    Ok(matches!(bearer, Bearer::Vehicle) || has_controls && names.has_wheels(&name))
}

fn read_change(table: Table<'_>, bearer: Bearer) -> Result<Change, Fault> {
    Ok(match bearer {
        Bearer::Vehicle => unreachable!("it is driven, not changed"),
        Bearer::Body(mut body, was_surface) => {
            let figure = table.get("shape").map(shape::read).transpose()?;
            body.shape = figure.as_ref().map_or(body.shape, |figure| figure.0);
            let is_surface = figure.as_ref().map_or(was_surface, |it| it.1.as_ref().is_some_and(|it| it.is_surface()));
            body::fill(table, &mut body, is_surface)?;
            let finite = |value: Value<'_>| {
                value.check(Some(value.vector()?).filter(|it| it.is_finite()).ok_or("`impulse` must be finite"))
            };
            Change::Body {
                patch: table.patch(body, body::FIELDS),
                figure,
                impulse: table.get("impulse").map(finite).transpose()?,
            }
        }
        Bearer::Character(mut character) => {
            character::fill(table, &mut character)?;
            let [walk, jump] = ["walk", "jump"].map(|key| table.get(key).map(character::velocity).transpose());
            Change::Character { patch: table.patch(character, character::FIELDS), walk: walk?, jump: jump? }
        }
        Bearer::Joint(mut joint) => {
            let fields = joint::drives(joint.kind);
            table.fill(&mut *joint, fields, JointDef::validate)?;
            Change::Joint(Box::new(table.patch(*joint, fields)))
        }
        Bearer::Collider(mut collider, was_surface) => {
            let figure = table.get("shape").map(shape::read).transpose()?;
            if !was_surface && figure.iter().flat_map(|it| &it.1).any(|it| it.is_surface()) {
                return Err(table.require("shape")?.fault("a solid collider cannot become a mesh or a height field"));
            }
            collider.shape = figure.as_ref().map_or(collider.shape, |figure| figure.0);
            table.fill(&mut collider, collider::FIELDS, ColliderDef::validate)?;
            Change::Collider { patch: table.patch(collider, collider::FIELDS), figure }
        }
    })
}

impl Change {
    /// It does nothing to a body of another sort than it was written for.
    pub fn apply_to_body(&self, physics: &mut Physics<'_>, body: BodyId) -> Result<(), Error> {
        match (self, physics.character_definition(body)) {
            (Self::Body { patch, figure, impulse }, Err(_)) => {
                let mut definition = patch.applied_to(physics.definition(body)?);
                definition.shape = figure.as_ref().map_or(definition.shape, |figure| figure.0);
                physics.redefine(body, &definition)?;
                impulse.map_or(Ok(()), |impulse| physics.apply_impulse(body, impulse, Vec3::ZERO))
            }
            (Self::Character { patch, walk, jump }, Ok(before)) => {
                if patch.applied_to(before) != before {
                    physics.redefine_character(body, &patch.applied_to(before))?;
                }
                walk.map_or(Ok(()), |walk| physics.walk(body, walk))?;
                jump.map_or(Ok(()), |jump| physics.jump(body, jump))
            }
            _ => Ok(()),
        }
    }

    pub fn apply_to_collider(&self, physics: &mut Physics<'_>, collider: ColliderId) -> Result<(), Error> {
        let (Self::Collider { patch, figure }, Ok(before)) = (self, physics.collider_definition(collider)) else {
            return Ok(());
        };
        let shape = figure.as_ref().map_or(before.shape, |figure| figure.0);
        physics.redefine_collider(collider, &patch.applied_to(before).with_shape(shape))
    }

    /// The shape that it gives.
    pub fn figure(&self) -> Option<&Figure> {
        let (Self::Body { figure, .. } | Self::Collider { figure, .. }) = self else { return None };
        figure.as_ref()
    }

    /// `start` is the rotation that its first body started with.
    pub fn apply_to_joint(&self, physics: &mut Physics<'_>, joint: JointId, start: Quat) -> Result<(), Error> {
        let Self::Joint(patch) = self else { return Ok(()) };
        let blank = JointDef::fixed(BodyId::default(), BodyId::default(), Vec3::ZERO);
        let given = patch.applied_to(blank);
        for axis in JointAxis::ALL {
            let Ok(before) = physics.joint_axis(joint, axis).map(|it| it.definition) else { break };
            let after = patch.applied_to(blank.with_joint_axis(axis, before)).axes[axis as usize];
            if after != before {
                physics.set_joint_axis(joint, axis, &after)?;
            }
        }
        given.drive.map_or(Ok(()), |drive| physics.set_drive(joint, Some(joint::about_own_axes(drive, start))))?;
        given.limits.map_or(Ok(()), |limits| physics.set_limits(joint, Some(limits)))?;
        given.motor.map_or(Ok(()), |motor| physics.set_motor(joint, Some(motor)))?;
        given.spring.map_or(Ok(()), |spring| physics.set_spring(joint, Some(spring)))
    }
}
