//! Contacts that begin and end, and impacts, for the bodies that ask for them.

use glam::Vec3;

use super::{Contact, Impact};
use crate::Dropped;
use crate::lanes::Lanes;
use crate::memory::state::Table;
use crate::memory::{Arena, NONE};
use crate::physics::Physics;
use crate::physics::bodies::traits;
use crate::physics::constants::{PARTED_METRES, TOUCH_METRES};
use crate::physics::contacts::{Manifolds, Pair};

/// The solver starts to slow a point that will meet the surface within this many ticks.
const IMPACT_LEAD_TICKS: f32 = 1.5;

/// It runs before the solver, while the bodies still have their speed.
pub fn list_impacts(physics: &mut Physics<'_>, scratch: &Arena<'_>, dropped: &mut Dropped) {
    let earlier = scratch.scratch::<Impact>(physics.events.impacts.len());
    earlier.copy_from_slice(&physics.events.impacts);
    physics.events.impacts.set_len(0);
    for index in 0..if physics.events.watched.is_empty() { 0 } else { physics.contacts.pairs.len() } {
        let pair = &physics.contacts.pairs[index];
        let Some(impact) = watched(physics, pair).and_then(|contact| hardest_impact(physics, pair, contact)) else {
            continue;
        };
        // One meeting may be spread over two ticks.
        if earlier.binary_search_by_key(&(impact.a, impact.b), |it| (it.a, it.b)).is_err() {
            match physics.events.impacts.room() {
                0 => dropped.events += 1,
                _ => _ = physics.events.impacts.push(impact),
            }
        }
    }
    physics.events.impacts.sort_unstable_by_key(|impact| (impact.a, impact.b));
}

/// It runs after the solver, and before bodies fall asleep.
pub fn list_contacts(physics: &mut Physics<'_>, scratch: &Arena<'_>, dropped: &mut Dropped) {
    let (events, ledger) = (&physics.events, &physics.events.contacts);
    let mut sightings = ledger.start(scratch);
    for pair in physics.contacts.pairs.iter().take_while(|_| !events.watched.is_empty()) {
        let Some(contact) = watched(physics, pair) else { continue };
        let gap = manifolds(physics, pair).flat_map(|it| it.separation).fold(f32::MAX, Lanes::min);
        let presses = manifolds(physics, pair).flat_map(|it| it.impulse).any(|impulse| impulse > 0.0)
            || events.impacts.binary_search_by_key(&(contact.a, contact.b), |it| (it.a, it.b)).is_ok();
        if presses || gap < PARTED_METRES {
            sightings.see(ledger, contact, presses || gap < TOUCH_METRES);
        }
    }
    sightings.assume(ledger, |contact| is_parked(physics, contact));
    physics.events.contacts.settle(sightings, dropped);
}

/// The pair's handles, if it has contacts and either body asks for events.
fn watched(physics: &Physics<'_>, pair: &Pair) -> Option<Contact> {
    let asks = |slot: u32| physics.bodies.collider[physics.slots.row(slot)].is(traits::WATCHED);
    let (a, b) = (pair.a.min(pair.b), pair.a.max(pair.b));
    (pair.contact != NONE && (asks(a) || asks(b))).then(|| Contact { a: physics.id_in(a), b: physics.id_in(b) })
}

fn manifolds(physics: &Physics<'_>, pair: &Pair) -> impl Iterator<Item = Manifolds<f32>> {
    physics.contacts.chain(pair.contact).map(|contact| physics.contacts.manifolds[contact as usize].unpack())
}

fn hardest_impact(physics: &Physics<'_>, pair: &Pair, Contact { a, b }: Contact) -> Option<Impact> {
    let (rows, header) = ([pair.a, pair.b].map(|slot| physics.slots.row(slot)), &physics.header);
    let mut hardest: Option<Impact> = None;
    for manifold in manifolds(physics, pair) {
        let (normal, origin) = (Vec3::from(manifold.normal), physics.bodies.pose(rows[0]).origin());
        let points = manifold.anchor.map(|anchor| origin + Vec3::from(anchor));
        let speeds = [0, 1, 2, 3].map(|index| {
            let speed =
                (physics.velocity_at(rows[0], points[index]) - physics.velocity_at(rows[1], points[index])).dot(normal);
            if manifold.separation[index] < speed * header.tick_seconds * IMPACT_LEAD_TICKS { speed } else { 0.0 }
        });
        let speed = speeds.into_iter().fold(0.0, Lanes::max);
        if speed >= header.impact_speed && hardest.is_none_or(|other| speed > other.speed) {
            // A face that lands flat has its impact in the middle.
            let hard = || (0..4).filter(|&index| speeds[index] > 0.99 * speed).map(|index| points[index]);
            let (point, normal) =
                (hard().sum::<Vec3>() / hard().count() as f32, if pair.a < pair.b { normal } else { -normal });
            hardest = Some(Impact { a, b, point, normal, speed });
        }
    }
    hardest
}

/// Whether a sleeping body keeps a contact between the two.
fn is_parked(physics: &Physics<'_>, contact: &Contact) -> bool {
    let (Ok(a), Ok(b)) = (physics.row_of(contact.a), physics.row_of(contact.b)) else { return false };
    let keepers = [a, b].into_iter().filter(|&row| row >= physics.awake() && physics.bodies.is_dynamic(row));
    keepers.flat_map(|row| physics.contacts.chain(physics.bodies.rest[row].parked)).any(|parked| {
        let link = &physics.contacts.links[parked as usize];
        (link.a.min(link.b), link.a.max(link.b)) == (contact.a.slot(), contact.b.slot())
    })
}
