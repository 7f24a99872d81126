//! Finds old contacts again, from the rotations and the offset that they were found at.

use glam::Vec3;

use super::meeting::manifold_of;
use super::parts;
use crate::invariant::{is_unit, is_within};
use crate::lanes::{Quats, Vec3s};
use crate::physics::collide::{PartPair, PartQueue, Patch};
use crate::physics::colliders::ColliderView;
use crate::physics::contacts::{Contacts, Manifold};
use crate::physics::geometry::Pose;
use crate::physics::shapes::Part;
use crate::physics::space::Space;

const BATCH: usize = 32;

/// For the contacts from `first` on, with no offsets or impulses. Of each it reads only its keys, its rotations and its offset, and those
/// may be anything.
///
/// Only boxes, capsules and spheres are collided, since a hull's contact depends on the one before. The rest are left blank.
pub fn collide_again(space: &Space<'_>, contacts: &Contacts<'_>, first: usize, out: &mut [Manifold]) {
    for (first, out) in (first..).step_by(BATCH).zip(out.chunks_mut(BATCH)) {
        let (mut queue, mut poses, mut patches) = (PartQueue::EMPTY, [Pose::IDENTITY; BATCH], [Patch::empty(); BATCH]);
        let mut meetings = [None; BATCH];
        for (owner, meeting) in meetings[..out.len()].iter_mut().enumerate() {
            *meeting = meeting_of(space, contacts, first + owner);
            if let Some(([a, b], bodies)) = *meeting {
                poses[owner] = b.pose_with(bodies[1]).relative_to(a.pose_with(bodies[0]));
                queue.push(PartPair::new(&space.shapes, [Part::whole(a.shape()), Part::whole(b.shape())], owner));
            }
        }
        parts::collide(&space.shapes, &queue, &poses, &mut patches);
        out.fill(Manifold([[0.0; 4]; 8]));
        for (pair, patch) in queue.pairs().iter().zip(&patches) {
            let (([a, b], bodies), out) =
                (meetings[usize::from(pair.owner)].expect("it was queued"), &mut out[pair.owner.into()..]);
            let mut found = manifold_of(a, bodies, patch, b.fixture().surface_row());
            found.offset = Vec3s::zero();
            found.scatter(out);
            // The bits of a NaN differ between CPUs.
            if !is_within(out[0].0, f32::MAX) {
                out[0] = Manifold([[0.0; 4]; 8]);
            }
        }
    }
}

fn meeting_of<'a>(
    space: &'a Space<'_>,
    contacts: &Contacts<'_>,
    contact: usize,
) -> Option<([ColliderView<'a>; 2], [Pose<f32>; 2])> {
    let (link, rotations) = (contacts.links.get(contact)?, *contacts.rotations.get(contact)?);
    let (a, b, offset) = (space.living(link.a)?, space.living(link.b)?, contacts.manifolds.get(contact)?.offset());
    let are_simple =
        a.shape().kind() <= b.shape().kind() && a.shape().kind().core().and(b.shape().kind().core()).is_some();
    let [of_a, of_b] = rotations.map(Quats::from_row);
    (are_simple && rotations.into_iter().all(is_unit))
        .then(|| ([a, b], [Pose::new(Vec3::ZERO, of_a), Pose::new(-offset, of_b)]))
}
