//! Contacts that begin and end, for the bodies that ask for them.

use super::{Contact, EventLists};
use crate::Dropped;
use crate::lanes::Lanes;
use crate::memory::{Arena, NONE};
use crate::physics::bodies::traits::WATCHED;
use crate::physics::constants::{PARTED_METRES, TOUCH_METRES};
use crate::physics::contacts::{Contacts, Manifolds, Pair};
use crate::physics::space::Space;

impl EventLists<'_> {
    /// It runs after the solver, and before bodies fall asleep.
    pub fn list_contacts(
        &mut self,
        space: &Space<'_>,
        contacts: &Contacts<'_>,
        scratch: &Arena<'_>,
        dropped: &mut Dropped,
    ) {
        let mut observations = self.contacts.start(scratch);
        for pair in contacts.pairs.iter().take_while(|_| !space.bodies.watched.is_empty()) {
            let Some(contact) = watched(space, pair) else { continue };
            let gap = manifolds(contacts, pair).flat_map(|it| it.separation).fold(f32::MAX, Lanes::min);
            let presses = manifolds(contacts, pair).flat_map(|it| it.impulse).any(|impulse| impulse > 0.0)
                || self.find_impact(contact).is_some();
            if presses || gap < PARTED_METRES {
                observations.see(&self.contacts, contact, presses || gap < TOUCH_METRES);
            }
        }
        observations.assume(&self.contacts, |contact| is_parked(space, contacts, contact));
        self.contacts.settle(observations, dropped);
    }
}

/// The pair's handles, if it has contacts and either body asks for events.
pub fn watched(space: &Space<'_>, pair: &Pair) -> Option<Contact> {
    let asks = |key| space.bodies.is(space.row(key), WATCHED);
    (pair.contact != NONE && (asks(pair.a) || asks(pair.b)))
        .then(|| Contact::between(space, [pair.a, pair.b].map(|key| space.collider(key))))
}

pub fn manifolds(contacts: &Contacts<'_>, pair: &Pair) -> impl Iterator<Item = Manifolds<f32>> {
    contacts.chain(pair.contact).map(|contact| contacts.manifolds[contact as usize].unpack())
}

/// Whether a sleeping body keeps a contact between the two.
fn is_parked(space: &Space<'_>, contacts: &Contacts<'_>, contact: &Contact) -> bool {
    let (Ok(a), Ok(b)) = (space.find_collider(contact.collider_a), space.find_collider(contact.collider_b)) else {
        return false;
    };
    let keepers = [a, b].into_iter().filter(|it| it.row >= space.bodies.awake() && it.is_dynamic());
    let mut parked =
        keepers.flat_map(|it| contacts.chain(space.bodies.rest[it.row].parked)).map(|it| &contacts.links[it as usize]);
    Contact::between(space, [a, b]) == *contact
        && parked.any(|link| [[a.key, b.key], [b.key, a.key]].contains(&[link.a, link.b]))
}
