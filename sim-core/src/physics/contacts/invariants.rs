//! What must hold of the pairs, their contacts and colours, and the sleeping islands that keep some of them.

use glam::Vec3;

use super::{Contacts, Link, OVERFLOW, Pair, link_marks};
use crate::Random;
use crate::invariant::{Checked, HUGE, is_between, is_unit, is_within, require};
use crate::memory::claims::Claims;
use crate::memory::{Arena, NONE};
use crate::physics::bodies::BodyKind;
use crate::physics::collide::{Routine, UNUSED};
use crate::physics::colliders::flags::MOVED;
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::constants::MOST_IMPULSE;
use crate::physics::space::Space;

const ASTRAY: &str = "a contact is not in the list of its pair";

/// By row, the first row of each sleeping body's island, and else [`NONE`].
pub fn label_islands<'a>(space: &Space<'_>, scratch: &'a Arena<'_>) -> Checked<&'a mut [u32]> {
    let (bodies, labels) = (&space.bodies, scratch.scratch::<u32>(space.bodies.len()));
    labels.fill(NONE);
    for first in (bodies.awake()..bodies.len()).filter(|&row| bodies.kind(row) != BodyKind::Static) {
        let mut row = first;
        while labels[row] == NONE {
            labels[row] = first as u32;
            let is_member = |&next: &usize| {
                next == first
                    || next > first && labels[next] == NONE && bodies.is_dynamic(next) && bodies.is_dynamic(first)
            };
            row = bodies
                .try_row(bodies.rest[row].next_in_island)
                .filter(is_member)
                .ok_or("a sleeping island is broken")?;
        }
    }
    Ok(labels)
}

impl Contacts<'_> {
    /// For a space that has been checked. It overwrites the [labels](label_islands).
    pub fn check(&self, space: &Space<'_>, islands: &mut [u32], scratch: &Arena<'_>) -> Checked {
        let len = self.links.len();
        let is_whole = self.manifolds.len() == len && self.rotations.len() == len && self.rolling_impulses.len() <= len;
        require(is_whole, "the contacts' streams differ in length")?;
        self.stale.check(space)?;
        let claims = &mut Claims::new(len, scratch);
        require(self.header.free.claim(claims, |contact| self.links[contact].next), ASTRAY)?;
        self.pairs.iter().try_for_each(|pair| self.check_pair(space, pair, claims))?;
        self.check_parked(space, islands, claims)?;
        require(claims.is_complete(), ASTRAY)?;
        self.check_colours(space, islands)?;
        self.check_pairs_are_complete(space)
    }

    fn is_stale(&self, keys: [Key; 2]) -> bool {
        keys.into_iter().any(|key| self.stale.contains(key))
    }

    fn check_pair(&self, space: &Space<'_>, pair: &Pair, claims: &mut Claims<'_>) -> Checked {
        let (keys, awake, mut next) = ([pair.a, pair.b], space.bodies.awake(), pair.contact);
        if self.is_stale(keys) {
            require(
                keys.iter().all(|&it| self.stale.contains(it) || space.living(it).is_some()),
                "a pair has lost a collider",
            )?;
        } else {
            let [a, b] = check_keys(space, keys, pair.routine)?;
            require(a.row.min(b.row) < awake, "a pair has no awake body")?;
            let is_asleep = |it: ColliderView<'_>| it.is_dynamic() && it.row >= awake;
            require(next == NONE || !(is_asleep(a) || is_asleep(b)), "a sleeping body touches an awake one")?;
            require(is_between(pair.slack_metres, f32::MIN, f32::MAX), "a pair's slack is not finite")?;
        }
        while next != NONE {
            let link = self.claim(next, claims)?;
            // The wide kernels keep one contact for a pair.
            let is_alone = link.next == NONE || pair.routine == Routine::General as u8 || self.is_stale(keys);
            require([link.a, link.b] == keys && link.routine == pair.routine && is_alone, ASTRAY)?;
            next = link.next;
        }
        Ok(())
    }

    fn check_parked(&self, space: &Space<'_>, islands: &[u32], claims: &mut Claims<'_>) -> Checked {
        let mut pairs = 0;
        for row in (0..islands.len()).filter(|&row| islands[row] != NONE) {
            let (mut next, mut last) = (space.bodies.rest[row].parked, None);
            while next != NONE {
                let link = self.claim(next, claims)?;
                let (keys, is_new) = ([link.a, link.b], last.replace([link.a, link.b]) != Some([link.a, link.b]));
                let [a, b] = check_keys(space, keys, link.routine)?;
                let wakes_with_it = |it: ColliderView<'_>| {
                    if it.is_dynamic() { islands[it.row] == islands[row] } else { it.row >= space.bodies.awake() }
                };
                let is_its_own = [a.row, b.row].contains(&row) && wakes_with_it(a) && wakes_with_it(b);
                let is_found = a.bounds().overlaps(b.bounds()) && !self.is_stale(keys);
                let is_alone = is_new || link.routine == Routine::General as u8;
                require(is_its_own && is_found && is_alone, "a sleeping body keeps a contact that is not its own")?;
                (pairs, next) = (pairs + u32::from(is_new), link.next);
            }
        }
        require(pairs == self.header.parked_pairs, "the sleeping pairs are miscounted")
    }

    /// Claims a contact, and checks what it holds.
    fn claim(&self, contact: u32, claims: &mut Claims<'_>) -> Checked<&Link> {
        require(claims.claim(contact), ASTRAY)?;
        let (link, manifold) = (&self.links[contact as usize], &self.manifolds[contact as usize]);
        let (it, points, rolling) = (manifold.unpack(), manifold.points(), self.rolling_impulses.get(contact as usize));
        let (used, unused) = it.separation.split_at(points.into());
        let has_points = points > 0 && link.points == points && unused.iter().all(|&it| it > 0.5 * UNUSED);
        let is_described = has_points && (link.marks & link_marks::BOUNCY != 0) == manifold.is_bouncy();
        let is_listed = link.colour <= OVERFLOW && (rolling.is_some() || link.marks & link_marks::RESISTS == 0);
        require(is_described && is_listed, "a contact is mislabelled")?;
        let is_in_range = is_within(manifold.0, MOST_IMPULSE)
            && is_unit(Vec3::from(it.normal))
            && is_between([it.friction, it.restitution * 1e6], 0.0, 1.001e6)
            && is_between(it.impulse, 0.0, MOST_IMPULSE)
            && is_within(
                [
                    Vec3::from(it.offset),
                    it.anchor[0].into(),
                    it.anchor[1].into(),
                    it.anchor[2].into(),
                    it.anchor[3].into(),
                ],
                1e8,
            )
            && used.iter().all(|&it| it > -1e8)
            && is_between(link.sustained_load, 0.0, HUGE * HUGE)
            && self.rotations[contact as usize].into_iter().all(is_unit)
            && rolling.is_none_or(|&it| is_within(it, MOST_IMPULSE));
        require(is_in_range, "a contact is out of range").map(|()| link)
    }

    /// Contacts of one colour are solved at once, so no two of them may share a body, now or when the next is coloured.
    fn check_colours(&self, space: &Space<'_>, taken: &mut [u32]) -> Checked {
        let bodies = &space.bodies;
        let asleep = (bodies.awake()..bodies.len()).filter(|&row| bodies.kind(row) != BodyKind::Static);
        let firsts = self.pairs.iter().map(|pair| pair.contact).chain(asleep.map(|row| bodies.rest[row].parked));
        taken.fill(0);
        for link in
            firsts.flat_map(|it| self.chain(it)).map(|it| &self.links[it as usize]).filter(|it| it.colour != OVERFLOW)
        {
            let rows = [link.a, link.b].into_iter().filter(|&key| !self.stale.contains(key)).map(|key| space.row(key));
            for (row, bit) in rows.filter(|&row| bodies.is_dynamic(row)).map(|row| (row, 1 << link.colour)) {
                // The next tick gives a body back the colours that it lost with one of its colliders.
                let is_excused = self.is_stale([link.a, link.b]) || self.stale.has_attached() && row < bodies.awake();
                require(taken[row] & bit == 0, "two contacts of one colour share a body")?;
                require(bodies.colours[row] & bit != 0 || is_excused, "a body has lost a contact's colour")?;
                taken[row] |= bit;
            }
        }
        Ok(())
    }

    /// Colliders that are not about to search have just one pair wherever their bounds overlap.
    fn check_pairs_are_complete(&self, space: &Space<'_>) -> Checked {
        let is_settled = |key: Key| !self.stale.contains(key) && !space.collider(key).is(MOVED);
        let mark = |a: Key, b: Key| Random::new(u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0)).bits();
        let mut balance = 0_u64;
        for pair in self.pairs.iter().filter(|pair| is_settled(pair.a) && is_settled(pair.b)) {
            if space.collider(pair.a).bounds().overlaps(space.collider(pair.b).bounds()) {
                balance = balance.wrapping_add(mark(pair.a, pair.b));
            }
        }
        for a in (0..space.bodies.awake()).flat_map(|row| space.colliders_of(row)).filter(|a| is_settled(a.key)) {
            space.all_within(*a.bounds(), &mut |b| {
                if b.row > a.row && (a.is_dynamic() || b.is_dynamic()) && space.may_collide(a, b) && is_settled(b.key) {
                    balance = balance.wrapping_sub(mark(a.key, b.key));
                }
            });
        }
        require(balance == 0, "a pair is missing, or is listed twice")
    }
}

/// That the broad phase could have paired them so.
fn check_keys<'a>(space: &'a Space<'_>, keys: [Key; 2], routine: u8) -> Checked<[ColliderView<'a>; 2]> {
    let (a, b) = space.living(keys[0]).zip(space.living(keys[1])).ok_or("a pair has lost a collider")?;
    require(space.may_collide(a, b) && (a.is_dynamic() || b.is_dynamic()), "a pair's colliders cannot collide")?;
    let is_in_order =
        a.shape().kind() <= b.shape().kind() && Routine::of(&space.shapes, a.shape(), b.shape()) as u8 == routine;
    require(is_in_order, "a pair has the wrong routine for its shapes").map(|()| [a, b])
}
