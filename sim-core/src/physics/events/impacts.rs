//! Impacts. They are listed before the solver, while the bodies still have their speed, and it then adds their impulses.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::contacts::{manifolds, watched};
use super::debris::{refund_to_all_behind, spread_blows};
use super::{Contact, EventLists};
use crate::invariant::{HUGE, is_within};
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::memory::state::Table;
use crate::physics::bodies::{Bodies, BodyId};
use crate::physics::colliders::{ColliderId, Key};
use crate::physics::contacts::{Contacts, Pair, link_marks};
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;
use crate::physics::waking::wake;
use crate::position::Position;
use crate::{Dropped, Error};

/// The solver starts to slow a point that will meet the surface within this many ticks.
const IMPACT_LEAD_TICKS: f32 = 1.5;

/// An impulse that would change a body's speed by more than this many closing speeds was not all its own.
const MOST_OWN_SPEEDS: f32 = 2.1;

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
    /// What the point lost in rounding.
    remainder: Vec3,
    /// The whole impulse that `b` has had so far, friction included. A meeting at the very end of a tick is not over yet.
    applied: Vec3,
    /// To the point, from each body's centre as that was then.
    arms: [Vec3; 2],
    /// Zero, unless it is [passed on](pass_on). It then counts only if its impulse is greater than this.
    least_impulse: f32,
}

impl Impact {
    /// The point in double precision, for a large world.
    pub fn precise_point(&self) -> DVec3 {
        Position { rounded: self.point, remainder: self.remainder }.precise()
    }

    pub(super) fn is_in_range(&self) -> bool {
        is_within([self.point, self.normal, self.remainder, self.arms[0], self.arms[1], Vec3::splat(self.speed)], HUGE)
            && is_within([self.applied.to_array(), [self.impulse, self.least_impulse, 0.0]], f32::MAX)
    }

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
        let pairs = if space.bodies.watched.is_empty() { 0 } else { contacts.pairs.len() };
        let blows = scratch.scratch::<f32>(if pairs == 0 || space.colliders.attached_count() == 0 {
            0
        } else {
            space.bodies.len()
        });
        blows.fill(0.0);
        let mut list = |contacts: &mut Contacts<'_>, pair: &Pair, impact: Impact| {
            if self.impacts.room() == 0 {
                return dropped.events += 1;
            }
            self.impacts.push(impact);
            let mut contact = pair.contact;
            while let Some(link) = contacts.links.get_mut(contact as usize) {
                (link.marks, contact) = (link.marks | link_marks::MEASURED, link.next);
            }
        };
        for index in 0..pairs {
            let pair = contacts.pairs[index];
            let found =
                watched(space, &pair).and_then(|names| hardest_impact(space, contacts, parameters, &pair, names));
            let Some(impact) = found else { continue };
            for key in [pair.a, pair.b].into_iter().filter(|key| key.attached().is_none()) {
                blows.get_mut(space.row(key)).into_iter().for_each(|it| *it = Lanes::max(*it, impact.speed));
            }
            // One meeting may be spread over two ticks.
            if earlier.binary_search(&impact.pair()).is_err() {
                list(contacts, &pair, impact);
            }
        }
        if blows.iter().any(|&speed| speed > 0.0) {
            spread_blows(space, contacts, blows);
            for index in 0..pairs {
                let pair = contacts.pairs[index];
                if let Some(impact) = pass_on(space, contacts, parameters, &pair, blows) {
                    list(contacts, &pair, impact);
                }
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
        self.impacts.retain(|impact| impact.impulse > impact.least_impulse);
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
                let is_its_own = change.length() <= MOST_OWN_SPEEDS * impact.speed * space.bodies.mass(row);
                if space.colliders.has_sole(row) && !(is_its_own && impact.least_impulse == 0.0) {
                    refund_to_all_behind(space, contacts, row, [impact.a, impact.b], change);
                } else {
                    space.bodies.add_impulse(row, change, arm.cross(change));
                }
            }
        }
        (impact.applied, impact.impulse) = (kept, spent);
        Ok(())
    }
}

/// A loose body that is struck passes the blow on to the colliders of an assembly that it rests against, or is wedged between.
/// Without an impact there, no game could break through a wall of two bricks.
fn pass_on(
    space: &Space<'_>,
    contacts: &Contacts<'_>,
    parameters: &Parameters,
    pair: &Pair,
    blows: &[f32],
) -> Option<Impact> {
    let link = contacts.links.get(pair.contact as usize).filter(|link| link.marks & link_marks::MEASURED == 0)?;
    let rows = [pair.a, pair.b].map(|key| space.row(key));
    let is_debris = |side: usize| [pair.b, pair.a][side].attached().is_some() && space.bodies.is_dynamic(rows[side]);
    let debris = rows[(0..2).find(|&side| is_debris(side) && blows[rows[side]] > 0.0)?];
    let (Contact { a, b, collider_a, collider_b }, manifold) =
        (watched(space, pair)?, manifolds(contacts, pair).next()?);
    let origin = space.bodies.origin_of_pair(rows);
    let point = space.bodies.pose(rows[0], origin).origin() + Vec3::from(manifold.anchor[0]);
    let normal = Vec3::from(manifold.normal) * if space.bodies.id(rows[0]) == a { 1.0 } else { -1.0 };
    let arms = [a, b].map(|body| point - space.bodies.centre(space.bodies.row(body.slot()), origin));
    let least_impulse = space.bodies.mass(debris) * parameters.impact_speed
        + 2.0 * link.sustained_load * parameters.tick_seconds
        + 1e-20;
    let (speed, Position { rounded: point, remainder }) = (blows[debris], origin.position(point));
    Some(Impact {
        a,
        b,
        collider_a,
        collider_b,
        point,
        remainder,
        normal,
        speed,
        impulse: 0.0,
        applied: Vec3::ZERO,
        arms,
        least_impulse,
    })
}

fn hardest_impact(
    space: &Space<'_>,
    contacts: &Contacts<'_>,
    parameters: &Parameters,
    pair: &Pair,
    names: Contact,
) -> Option<Impact> {
    let (bodies, [first, second]) = (&space.bodies, [pair.a, pair.b].map(|key| space.row(key)));
    let (origin, mut hardest) = (bodies.origin_of_pair([first, second]), None::<Impact>);
    for manifold in manifolds(contacts, pair) {
        let (normal, rows) = (Vec3::from(manifold.normal), [first, second]);
        // A foreseen contact's anchors are as they will be at the impact, when the bodies are elsewhere.
        let centres = rows.map(|row| bodies.centre(row, origin) - bodies.pose(row, origin).origin());
        let arms =
            manifold.anchor.map(|it| [Vec3::from(it) - centres[0], Vec3::from(it + manifold.offset) - centres[1]]);
        let speeds = [0, 1, 2, 3].map(|index| {
            let [a, b] =
                [0, 1].map(|side| bodies.velocity_of(rows[side]) + bodies.spin_of(rows[side]).cross(arms[index][side]));
            let speed = (a - b).dot(normal);
            if manifold.separation[index] < speed * parameters.tick_seconds * IMPACT_LEAD_TICKS { speed } else { 0.0 }
        });
        let speed = speeds.into_iter().fold(0.0, Lanes::max);
        if speed >= parameters.impact_speed && hardest.is_none_or(|other| speed > other.speed) {
            // A face that lands flat has its impact in the middle.
            let hard = || (0..4).filter(|&index| speeds[index] > 0.99 * speed);
            let arms = [0, 1].map(|side| hard().map(|index| arms[index][side]).sum::<Vec3>() / hard().count() as f32);
            let gap = hard().map(|index| manifold.separation[index]).fold(f32::MAX, Lanes::min);
            let point = bodies.centre(first, origin)
                + bodies.velocity_of(first) * (Lanes::max(gap, 0.0) * speed.recip_above(0.0))
                + arms[0];
            let Position { rounded: point, remainder } = origin.position(point);
            let Contact { a, b, collider_a, collider_b } = names;
            let (normal, arms) = if bodies.id(first) == a { (normal, arms) } else { (-normal, [arms[1], arms[0]]) };
            hardest = Some(Impact {
                a,
                b,
                collider_a,
                collider_b,
                point,
                remainder,
                normal,
                speed,
                impulse: 0.0,
                applied: Vec3::ZERO,
                arms,
                least_impulse: 0.0,
            });
        }
    }
    hardest
}
