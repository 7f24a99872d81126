//! Checks that each beginning has one end, from the events alone.

use sim_core::physics::{BodyId, Events};

const ROOM: usize = 256;

#[derive(Clone, Copy)]
struct Open<T> {
    items: [Option<T>; ROOM],
}

#[derive(Clone, Copy)]
pub struct EventCheck {
    contacts: Open<sim_core::physics::Contact>,
    visits: Open<sim_core::physics::Visit>,
    sleepers: Open<BodyId>,
}

impl EventCheck {
    pub fn new() -> Self {
        Self {
            contacts: Open { items: [None; ROOM] },
            visits: Open { items: [None; ROOM] },
            sleepers: Open { items: [None; ROOM] },
        }
    }

    pub fn check(&mut self, events: &Events<'_>) {
        assert_eq!(self.contacts.update(events.contacts_begun, events.contacts_ended), events.touching.len());
        assert_eq!(self.visits.update(events.sensors_entered, events.sensors_exited), events.in_sensors.len());
        self.sleepers.update(events.slept, events.woke);
        assert!(events.impacts.iter().all(|it| it.a < it.b && it.point.is_finite() && it.speed >= 1.0));
        assert!(events.impacts.iter().all(|it| it.impulse > 0.0 && it.impulse.is_finite()));
    }
}

impl<T: Copy + Ord> Open<T> {
    /// Returns how many are open.
    fn update(&mut self, begun: &[T], ended: &[T]) -> usize {
        assert!(begun.is_sorted() && ended.is_sorted(), "events are out of order");
        for &item in ended {
            *self.items.iter_mut().find(|it| **it == Some(item)).expect("an end had no beginning") = None;
        }
        for &item in begun {
            assert!(!self.items.contains(&Some(item)) && !ended.contains(&item), "something began twice");
            *self.items.iter_mut().find(|it| it.is_none()).expect("the list has room") = Some(item);
        }
        self.items.iter().flatten().count()
    }
}
