//! What must hold between any two calls, for the tests to check.

use super::bodies::{MOVED, traits};
use super::broad_phase::is_vacated;
use super::contacts::OVERFLOW;
use super::{BodyKind, Physics};
use crate::Random;
use crate::memory::NONE;

pub(crate) fn check_invariants(physics: &Physics<'_>) {
    (0..physics.bodies.len()).for_each(|row| check_body(physics, row));
    let has_extra = physics.bodies.extra.iter().filter(|&&index| index != NONE);
    assert_eq!(has_extra.count(), physics.extras.len(), "an extra has no body");
    let is_vacated = |slot: u32| is_vacated(&physics.vacated, slot);
    check_pairs(physics);
    for pair in physics.contacts.pairs.iter().filter(|pair| !is_vacated(pair.a) && !is_vacated(pair.b)) {
        let [a, b] = [pair.a, pair.b].map(|slot| physics.slots.row(slot));
        assert!(a != b && physics.may_collide(a, b), "a pair is filtered out");
        assert!(a.min(b) < physics.awake(), "a pair has no awake body");
        assert!(physics.bodies.is_dynamic(a) || physics.bodies.is_dynamic(b), "a pair has no dynamic body");
        for contact in physics.contacts.chain(pair.contact).map(|contact| contact as usize) {
            let (link, manifold) = (physics.contacts.links[contact], physics.contacts.manifolds[contact]);
            assert!(manifold.0.as_flattened().iter().all(|value| value.is_finite()), "a contact is not finite");
            for row in [a, b].into_iter().filter(|&row| physics.bodies.is_dynamic(row)) {
                assert!(row < physics.awake(), "a sleeping body touches an awake one");
                assert!(
                    link.colour == OVERFLOW || physics.bodies.colours[row] >> link.colour & 1 == 1,
                    "a colour was lost"
                );
            }
        }
    }
    for (index, joint) in physics.joints.list.iter().enumerate() {
        for [near, far] in [joint.bodies, [joint.bodies[1], joint.bodies[0]]] {
            assert!(physics.joints.graph.of(near).any(|edge| edge == (index, far)), "a body does not know its joint");
        }
        let [a, b] = joint.bodies.map(|slot| physics.slots.row(slot));
        assert!([physics.bodies.slot[a], physics.bodies.slot[b]] == joint.bodies, "a joint has outlived a body");
        let both_dynamic = physics.bodies.is_dynamic(a) && physics.bodies.is_dynamic(b);
        assert!(!both_dynamic || (a < physics.awake()) == (b < physics.awake()), "half of a joint is asleep");
        assert!(
            bytemuck::cast_slice::<_, f32>(&[joint.impulses]).iter().all(|value| value.is_finite()),
            "a joint is not finite"
        );
    }
    let characters = physics.bodies.collider.iter().filter(|collider| collider.is(traits::CHARACTER));
    assert_eq!(characters.count(), physics.characters.len(), "a character has no body");
}

/// Bodies that are not about to search have just one pair wherever their bounds overlap.
fn check_pairs(physics: &Physics<'_>) {
    let bodies = &physics.bodies;
    let is_settled =
        |slot: u32| !is_vacated(&physics.vacated, slot) && bodies.flags[physics.slots.row(slot)] & MOVED == 0;
    let mark = |a: u32, b: u32| Random::new(u64::from(a.min(b)) << 32 | u64::from(a.max(b))).bits();
    let mut balance = 0_u64;
    for pair in physics.contacts.pairs.iter().filter(|pair| is_settled(pair.a) && is_settled(pair.b)) {
        if bodies.bounds[physics.slots.row(pair.a)].overlaps(&bodies.bounds[physics.slots.row(pair.b)]) {
            balance = balance.wrapping_add(mark(pair.a, pair.b));
        }
    }
    for a in (0..physics.awake()).filter(|&a| is_settled(bodies.slot[a])) {
        physics.rows_within(bodies.bounds[a], &mut |b| {
            let can_pair = (bodies.is_dynamic(a) || bodies.is_dynamic(b)) && physics.may_collide(a, b);
            if b > a && can_pair && is_settled(bodies.slot[b]) {
                balance = balance.wrapping_sub(mark(bodies.slot[a], bodies.slot[b]));
            }
        });
    }
    assert_eq!(balance, 0, "a pair is missing, or is listed twice");
}

fn check_body(physics: &Physics<'_>, row: usize) {
    let (bodies, collider, pose) = (&physics.bodies, &physics.bodies.collider[row], physics.bodies.pose(row));
    assert_eq!(physics.slots.row(bodies.slot[row]), row, "a slot does not lead to its row");
    let vectors = [bodies.position.get(row), bodies.velocity.get(row), bodies.spin.get(row)];
    assert!(vectors.as_flattened().iter().all(|value| value.is_finite()), "a body is not finite: {vectors:?}");
    assert!((pose.rotation.dot(pose.rotation) - 1.0).abs() < 1e-4, "a rotation is not of unit length");
    assert!(bodies.bounds[row].contains(&collider.bounds(pose, &physics.shapes)), "a body is outside its bounds");
    let mut found = 0;
    physics.rows_within(collider.bounds(pose, &physics.shapes), &mut |other| found += usize::from(other == row));
    assert_eq!(found, 1, "a body is not in just one tree");
    if row < physics.awake() {
        assert!(collider.kind() != BodyKind::Static, "a static body is awake");
    } else {
        assert!(bodies.flags[row] & MOVED == 0 && vectors[1..] == [[0.0; 3]; 2], "a body at rest is moving");
    }
    assert!(bodies.is_dynamic(row) || bodies.colours[row] == 0, "a body that is not dynamic has colours");
    assert!(!collider.form().is_stored() || physics.shapes.heap.hash(collider.slot()) != 0, "a body's shape is gone");
}
