//! Impacts. They are listed before the solver, while the bodies still have their speed, and it then adds their impulses.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::contacts::{manifolds, watched};
use super::{Contact, EventLists};
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::memory::state::Table;
use crate::physics::bodies::{Bodies, BodyId};
use crate::physics::colliders::{ColliderId, Key};
use crate::physics::contacts::{Contacts, Pair, link_marks};
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;
use crate::physics::waking::wake;
use crate::{Dropped, Error};

/// The solver starts to slow a point that will meet the surface within this many ticks.
const IMPACT_LEAD_TICKS: f32 = 1.5;

/// Two colliders that met at speed.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Impact {
    /// The lower handle.
    pub a: BodyId,
    /// The higher.
    pub b: BodyId,
    /// On `a`.
    pub collider_a: ColliderId,
    /// On `b`.
    pub collider_b: ColliderId,
    /// In the world.
    pub point: Vec3,
    /// From `a` to `b`.
    pub normal: Vec3,
    /// How fast they were closing along the normal, in metres a second.
    pub speed: f32,
    /// Along the normal, in newton seconds: all that stopped them, and all that threw them apart.
    pub impulse: f32,
    /// The whole impulse that `b` has had so far, friction included. A meeting at the very end of a tick is not over yet.
    applied: Vec3,
    /// To the point, from each body's centre as that was then.
    arms: [Vec3; 2],
}

impl Impact {
    fn pair(&self) -> Contact {
        let Self { a, b, collider_a, collider_b, .. } = *self;
        Contact { a, b, collider_a, collider_b }
    }

    /// What it still takes to stop them, if each is free.
    fn impulse_to_come(&self, bodies: &Bodies<'_>) -> f32 {
        let (mut closing, mut inverse_mass) = (0.0, 0.0);
        for ((body, arm), sign) in [self.a, self.b].into_iter().zip(self.arms).zip([1.0, -1.0]) {
            let row = bodies.row(body.slot());
            closing += (bodies.velocity_of(row) + bodies.spin_of(row).cross(arm)).dot(self.normal) * sign;
            inverse_mass += bodies.inverse_effective_mass(row, arm, self.normal);
        }
        closing.clamp(0.0, self.speed) * inverse_mass.recip_above(1e-30)
    }
}

impl EventLists<'_> {
    /// Marks their contacts for the solver to measure.
    pub fn list_impacts(
        &mut self,
        space: &Space<'_>,
        contacts: &mut Contacts<'_>,
        parameters: &Parameters,
        scratch: &Arena<'_>,
        dropped: &mut Dropped,
    ) {
        let earlier = scratch.scratch::<Contact>(self.impacts.len());
        earlier.iter_mut().zip(&*self.impacts).for_each(|(pair, impact)| *pair = impact.pair());
        self.impacts.set_len(0);
        for index in 0..if space.bodies.watched.is_empty() { 0 } else { contacts.pairs.len() } {
            let pair = contacts.pairs[index];
            let impact =
                watched(space, &pair).and_then(|names| hardest_impact(space, contacts, parameters, &pair, names));
            // One meeting may be spread over two ticks.
            let Some(impact) = impact.filter(|it| earlier.binary_search(&it.pair()).is_err()) else { continue };
            if self.impacts.room() == 0 {
                dropped.events += 1;
                continue;
            }
            self.impacts.push(impact);
            let mut contact = pair.contact;
            while let Some(link) = contacts.links.get_mut(contact as usize) {
                (link.marks, contact) = (link.marks | link_marks::MEASURED, link.next);
            }
        }
        self.impacts.sort_unstable_by_key(Impact::pair);
    }

    /// Adds an impulse that the solver has applied to the second of two colliders, of which `normal` was along the normal.
    pub fn add_impulse(&mut self, space: &Space<'_>, keys: [Key; 2], impulse: Vec3, normal: f32) {
        let colliders = keys.map(|key| space.collider(key));
        if let Some(index) = self.find_impact(Contact::between(space, colliders)) {
            let impact = &mut self.impacts[index];
            impact.applied += if impact.collider_b == colliders[1].id() { impulse } else { -impulse };
            impact.impulse += normal;
        }
    }

    /// After the solver. A pair that it had no need to slow has not met yet. Returns how many were listed.
    pub fn finish_impacts(&mut self, bodies: &Bodies<'_>) -> u32 {
        let listed = self.impacts.len() as u32;
        self.impacts.retain(|impact| impact.impulse > 0.0);
        self.impacts.iter_mut().for_each(|impact| impact.impulse += impact.impulse_to_come(bodies));
        listed
    }

    pub(super) fn find_impact(&self, pair: Contact) -> Option<usize> {
        self.impacts.binary_search_by_key(&pair, Impact::pair).ok()
    }

    /// Gives its bodies back all but `spent` of an impact's impulse.
    pub fn refund(
        &mut self,
        space: &mut Space<'_>,
        contacts: &mut Contacts<'_>,
        impact: &Impact,
        spent: f32,
    ) -> Result<(), Error> {
        let index = self.find_impact(impact.pair()).ok_or(Error::ImpactIsOver)?;
        let impact = &mut self.impacts[index];
        if spent >= impact.impulse {
            return Ok(());
        }
        let to_come = Lanes::max(impact.impulse - impact.applied.dot(impact.normal), 0.0);
        let kept = (impact.applied + impact.normal * to_come) * (spent / impact.impulse);
        for ((body, arm), change) in
            [impact.a, impact.b].into_iter().zip(impact.arms).zip([impact.applied - kept, kept - impact.applied])
        {
            if let Some(row) = space.bodies.find(body).ok().filter(|&row| space.bodies.is_dynamic(row)) {
                let row = wake(space, contacts, row);
                space.bodies.add_impulse(row, change, arm.cross(change));
            }
        }
        (impact.applied, impact.impulse) = (kept, spent);
        Ok(())
    }
}

fn hardest_impact(
    space: &Space<'_>,
    contacts: &Contacts<'_>,
    parameters: &Parameters,
    pair: &Pair,
    names: Contact,
) -> Option<Impact> {
    let (bodies, [first, second]) = (&space.bodies, [pair.a, pair.b].map(|key| space.row(key)));
    let mut hardest: Option<Impact> = None;
    for manifold in manifolds(contacts, pair) {
        let (normal, origin) = (Vec3::from(manifold.normal), bodies.pose(first).origin());
        let points = manifold.anchor.map(|anchor| origin + Vec3::from(anchor));
        let speeds = [0, 1, 2, 3].map(|index| {
            let speed =
                (bodies.velocity_at(first, points[index]) - bodies.velocity_at(second, points[index])).dot(normal);
            if manifold.separation[index] < speed * parameters.tick_seconds * IMPACT_LEAD_TICKS { speed } else { 0.0 }
        });
        let speed = speeds.into_iter().fold(0.0, Lanes::max);
        if speed >= parameters.impact_speed && hardest.is_none_or(|other| speed > other.speed) {
            // A face that lands flat has its impact in the middle.
            let hard = || (0..4).filter(|&index| speeds[index] > 0.99 * speed).map(|index| points[index]);
            let (point, Contact { a, b, collider_a, collider_b }) =
                (hard().sum::<Vec3>() / hard().count() as f32, names);
            let (normal, rows) =
                if bodies.id(first) == a { (normal, [first, second]) } else { (-normal, [second, first]) };
            let arms = rows.map(|row| point - bodies.centre(row));
            hardest = Some(Impact {
                a,
                b,
                collider_a,
                collider_b,
                point,
                normal,
                speed,
                impulse: 0.0,
                applied: Vec3::ZERO,
                arms,
            });
        }
    }
    hardest
}
