//! Reads an `[[event]]`, and carries it out with no allocation.

use std::sync::Arc;

use sim_core::glam::Vec3;
use sim_core::physics::{BodyDef, BodyId, CharacterDef, JointDef, JointId, Physics};
use sim_core::{Capacity, Error};

use super::names::{Bearer, Names};
use super::shape::{self, Figure};
use super::value::{Fault, Patch, Table, Value, keys};
use super::{body, character, joint};

const ACTIONS: [&str; 4] = ["remove", "add", "change", "capacities"];

#[derive(Clone)]
pub(super) struct Event {
    pub tick: u64,
    pub action: Action,
}

#[derive(Clone)]
pub(super) enum Action {
    Remove(Arc<str>),
    Add(Arc<str>),
    Change(Arc<str>, Box<Change>),
    Grow(Vec<(Capacity, u32)>),
}

#[derive(Clone)]
pub(super) enum Change {
    Body { patch: Patch<BodyDef>, figure: Option<Figure>, impulse: Option<Vec3> },
    Character { patch: Patch<CharacterDef>, walk: Option<Vec3>, jump: Option<Vec3> },
    Joint(Patch<JointDef>),
}

pub(super) fn read(whole: Value<'_>, names: &Names) -> Result<Event, Fault> {
    let known = |more: &[&'static str]| whole.table(&[&["tick"], &ACTIONS[..], more].concat());
    let given: Vec<_> = ACTIONS.into_iter().filter_map(|key| Some((key, whole.peek(key)?))).collect();
    let (table, action) = match given[..] {
        [("remove", name)] => (known(&[])?, Action::Remove(names.find(name)?.0)),
        [("add", name)] => (known(&[])?, Action::Add(names.find(name)?.0)),
        [("capacities", table)] => (known(&[])?, Action::Grow(super::read::capacities(table)?)),
        [(_, name)] => {
            let (name, bearer) = names.find(name)?;
            let table = known(&match bearer {
                Bearer::Body(..) => keys(body::FIELDS, &["shape", "impulse"]),
                Bearer::Character(_) => keys(character::FIELDS, &["walk", "jump"]),
                Bearer::Joint(joint) => keys(joint::drives(joint.kind), &[]),
            })?;
            (table, Action::Change(name, Box::new(read_change(table, bearer.clone())?)))
        }
        [] => {
            return Err(known(&[])
                .err()
                .unwrap_or_else(|| whole.fault("this `event` needs `remove`, `add`, `change` or `capacities`")));
        }
        [_, (key, second), ..] => {
            return Err(second.fault(format!("an event does one thing: put `{key}` in an event of its own")));
        }
    };
    Ok(Event { tick: table.require("tick")?.whole(u64::MAX)?, action })
}

fn read_change(table: Table<'_>, bearer: Bearer) -> Result<Change, Fault> {
    Ok(match bearer {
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
            table.fill(&mut joint, fields, JointDef::validate)?;
            Change::Joint(table.patch(joint, fields))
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

    pub fn apply_to_joint(&self, physics: &mut Physics<'_>, joint: JointId) -> Result<(), Error> {
        let Self::Joint(patch) = self else { return Ok(()) };
        let given = patch.applied_to(JointDef::fixed(BodyId::default(), BodyId::default(), Vec3::ZERO));
        given.limits.map_or(Ok(()), |limits| physics.set_limits(joint, Some(limits)))?;
        given.motor.map_or(Ok(()), |motor| physics.set_motor(joint, Some(motor)))?;
        given.spring.map_or(Ok(()), |spring| physics.set_spring(joint, Some(spring)))
    }
}
