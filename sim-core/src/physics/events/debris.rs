//! Loose bodies that lie between a shot and what it is to break.

use glam::Vec3;

use crate::lanes::Lanes;
use crate::memory::NONE;
use crate::physics::bodies::BodyId;
use crate::physics::constants::PARTED_METRES;
use crate::physics::contacts::Contacts;
use crate::physics::space::Space;

/// How many bodies deep a blow is followed, and the most that share a refund.
const MOST_LAYERS: usize = 6;
const MOST_BODIES: usize = 64;

/// The rows of each two dynamic bodies that touch, and are no assemblies.
fn loose_pairs<'a>(space: &'a Space<'_>, contacts: &'a Contacts<'_>) -> impl Iterator<Item = [usize; 2]> {
    let touching = contacts.pairs.iter().filter(|pair| {
        pair.contact != NONE
            && [pair.a, pair.b].iter().all(|key| key.attached().is_none())
            && contacts.manifolds[pair.contact as usize].least_separation() < PARTED_METRES
    });
    touching
        .map(|pair| [pair.a, pair.b].map(|key| space.row(key)))
        .filter(|rows| rows.iter().all(|&row| space.bodies.is_dynamic(row)))
}

/// `blows` has, by row, the speed at which each body is struck.
pub fn spread_blows(space: &Space<'_>, contacts: &Contacts<'_>, blows: &mut [f32]) {
    for _ in 0..MOST_LAYERS {
        for [a, b] in loose_pairs(space, contacts) {
            [blows[a], blows[b]] = [Lanes::max(blows[a], blows[b]); 2];
        }
    }
}

/// A body only passed an impulse on. So it and the loose ones that it touches get that back as one, with no turn.
pub fn refund_to_all_behind(
    space: &mut Space<'_>,
    contacts: &Contacts<'_>,
    row: usize,
    pair: [BodyId; 2],
    impulse: Vec3,
) {
    let (mut group, mut count) = ([row; MOST_BODIES], 1);
    for _ in 0..MOST_LAYERS {
        let before = count;
        for [a, b] in loose_pairs(space, contacts) {
            let [has_a, has_b] = [a, b].map(|row| group[..count].contains(&row));
            let other = if has_a { b } else { a };
            if has_a != has_b && count < MOST_BODIES && !pair.contains(&space.bodies.id(other)) {
                (group[count], count) = (other, count + 1);
            }
        }
        if count == before {
            break;
        }
    }
    // The slowest get it first, so that none is sent on faster than it came.
    let (bodies, group, (way, size)) = (&mut space.bodies, &group[..count], impulse.normalize_and_length());
    let mut level = f32::MAX;
    for _ in 0..count {
        let slower =
            group.iter().map(|&row| (bodies.mass(row), bodies.velocity_of(row).dot(way))).filter(|it| it.1 <= level);
        let (mass, momentum) = slower.fold((0.0, size), |sum, (mass, speed)| (sum.0 + mass, sum.1 + mass * speed));
        level = if mass > 0.0 { momentum / mass } else { level };
    }
    for &row in group {
        let gain = Lanes::max(level - bodies.velocity_of(row).dot(way), 0.0);
        bodies.add_impulse(row, way * (gain * bodies.mass(row)), Vec3::ZERO);
    }
}
