//! What must hold between any two calls, for the tests to check.

use super::bodies::{BodyKind, traits};
use super::colliders::flags::{MOVED, SENSOR};
use super::colliders::{ColliderView, Key};
use super::contacts::{Contacts, OVERFLOW};
use super::facade::Physics;
use super::joints::Joints;
use super::space::Space;
use crate::Random;
use crate::memory::NONE;
use crate::position::Position;

pub(crate) fn check_invariants(physics: &Physics<'_>) {
    let Physics { space, contacts, joints, characters, .. } = physics;
    let (bodies, rows) = (&space.bodies, 0..space.bodies.len());
    rows.clone().for_each(|row| check_body(space, row));
    assert_eq!(
        bodies.extra.iter().filter(|&&index| index != NONE).count(),
        bodies.extras.len(),
        "an extra has no body"
    );
    let colliders = || rows.clone().flat_map(|row| space.colliders_of(row));
    colliders().for_each(|collider| check_collider(space, collider));
    assert_eq!(colliders().count(), space.colliders.slots.in_use(), "a handle has no collider");
    assert_eq!(
        colliders().filter_map(|it| it.key.attached()).count(),
        space.colliders.attached_count(),
        "a attachment is lost"
    );
    assert_eq!(colliders().filter(|it| it.is(SENSOR)).count(), space.colliders.sensors.len(), "a sensor is not listed");
    check_pairs(space, contacts);
    check_contacts(space, contacts);
    check_joints(space, joints);
    assert_eq!(
        rows.filter(|&row| bodies.is(row, traits::CHARACTER)).count(),
        characters.list.len(),
        "a character has no body"
    );
}

fn check_contacts(space: &Space<'_>, contacts: &Contacts<'_>) {
    let bodies = &space.bodies;
    for pair in
        contacts.pairs.iter().filter(|pair| !contacts.stale.contains(pair.a) && !contacts.stale.contains(pair.b))
    {
        let [a, b] = [pair.a, pair.b].map(|key| space.collider(key));
        assert!(space.may_collide(a, b), "a pair is filtered out");
        assert!(a.row.min(b.row) < bodies.awake(), "a pair has no awake body");
        assert!(a.is_dynamic() || b.is_dynamic(), "a pair has no dynamic body");
        for contact in contacts.chain(pair.contact).map(|contact| contact as usize) {
            let (link, manifold) = (contacts.links[contact], contacts.manifolds[contact]);
            assert!(manifold.0.as_flattened().iter().all(|value| value.is_finite()), "a contact is not finite");
            for row in [a.row, b.row].into_iter().filter(|&row| bodies.is_dynamic(row)) {
                assert!(row < bodies.awake(), "a sleeping body touches an awake one");
                let is_excused = link.colour == OVERFLOW || contacts.stale.has_attached();
                assert!(is_excused || bodies.colours[row] >> link.colour & 1 == 1, "a colour was lost");
            }
        }
    }
}

fn check_joints(space: &Space<'_>, joints: &Joints<'_>) {
    let bodies = &space.bodies;
    for (index, joint) in joints.list.iter().enumerate() {
        for [near, far] in [joint.bodies, [joint.bodies[1], joint.bodies[0]]] {
            assert!(joints.graph.of(near).any(|edge| edge == (index, far)), "a body does not know its joint");
        }
        let [a, b] = joint.bodies.map(|slot| bodies.row(slot));
        assert!([bodies.slot[a], bodies.slot[b]] == joint.bodies, "a joint has outlived a body");
        let both_dynamic = bodies.is_dynamic(a) && bodies.is_dynamic(b);
        assert!(!both_dynamic || (a < bodies.awake()) == (b < bodies.awake()), "half of a joint is asleep");
        assert!(joint.impulses.rigid.iter().all(|value| value.is_finite()), "a joint is not finite");
    }
    assert_eq!(
        joints.list.iter().filter(|it| it.general != NONE).count(),
        joints.general.len(),
        "some rows have no joint"
    );
    assert_eq!(
        joints.list.iter().filter(|it| it.collide == 0).count(),
        space.exclusions.jointed.len(),
        "an edge has no joint"
    );
}

/// Colliders that are not about to search have just one pair wherever their bounds overlap.
fn check_pairs(space: &Space<'_>, contacts: &Contacts<'_>) {
    let is_settled = |key: Key| !contacts.stale.contains(key) && !space.collider(key).is(MOVED);
    let mark = |a: Key, b: Key| Random::new(u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0)).bits();
    let mut balance = 0_u64;
    for pair in contacts.pairs.iter().filter(|pair| is_settled(pair.a) && is_settled(pair.b)) {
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
    assert_eq!(balance, 0, "a pair is missing, or is listed twice");
}

fn check_body(space: &Space<'_>, row: usize) {
    let (bodies, pose) = (&space.bodies, space.bodies.axes(row));
    assert_eq!(bodies.row(bodies.slot[row]), row, "a slot does not lead to its row");
    let vectors =
        [bodies.position.get(row), bodies.velocity.get(row), bodies.spin.get(row), bodies.inverse_inertia.get(row)];
    assert!(vectors.as_flattened().iter().all(|value| value.is_finite()), "a body is not finite: {vectors:?}");
    let Position { rounded, remainder } = bodies.place(row);
    assert!(Position::given(rounded, remainder).remainder == remainder, "a remainder is not its position's");
    assert!((pose.rotation.dot(pose.rotation) - 1.0).abs() < 1e-4, "a rotation is not of unit length");
    if row < bodies.awake() {
        assert!(bodies.kind(row) != BodyKind::Static, "a static body is awake");
    } else {
        assert!(vectors[1..3] == [[0.0; 3]; 2], "a body at rest is moving");
    }
    assert!(bodies.is_dynamic(row) || bodies.colours[row] == 0, "a body that is not dynamic has colours");
    assert!(space.colliders.has_sole(row) || !space.own(row).is(MOVED), "an envelope looks for pairs");
}

fn check_collider(space: &Space<'_>, collider: ColliderView<'_>) {
    let (shape, tight, mut found) =
        (collider.shape(), space.tight_bounds(collider, collider.origin()).in_world(collider.origin()), 0);
    assert!(
        space.find_collider(collider.id()).is_ok_and(|it| it.key == collider.key && it.row == collider.row),
        "a handle is astray"
    );
    assert!(collider.bounds().contains(&tight), "a collider is outside its bounds");
    space.all_within(tight, &mut |other| found += usize::from(other.key == collider.key));
    assert_eq!(found, 1, "a collider is not in just one tree");
    assert!(collider.row < space.bodies.awake() || !collider.is(MOVED), "a collider at rest looks for pairs");
    assert!(!shape.kind().is_stored() || space.shapes.heap.hash(shape.slot()) != 0, "a collider's shape is gone");
}
