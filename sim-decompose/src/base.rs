//! Closes the base of a model. Artists leave out the faces that a prop stands on, and it would be a hollow shell.

use std::collections::BTreeMap;

use sim_core::glam::Vec3;

use crate::surface::bounds;

/// An edge this near the lowest point is on the base, as a share of the mesh's size.
const BASE_HEIGHT: f32 = 0.002;

/// A fan for each hole in the base. There are none unless that covers the holes and nothing else.
pub fn caps(triangles: &[[Vec3; 3]]) -> Vec<[Vec3; 3]> {
    let top = bounds(triangles.as_flattened())[0].y + BASE_HEIGHT;
    // Adding zero makes the two zeroes one.
    let key = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
    let mut uses = BTreeMap::<_, i32>::new();
    for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        if from.y <= top && to.y <= top {
            *uses.entry([key(from), key(to)]).or_default() += 1;
            *uses.entry([key(to), key(from)]).or_default() -= 1;
        }
    }
    let mut rim = BTreeMap::from_iter(uses.into_iter().filter(|edge| edge.1 > 0).map(|([from, to], _)| (from, to)));

    let mut caps = Vec::new();
    while let Some((first, mut last)) = rim.pop_first() {
        let mut outline = vec![Vec3::from_array(first.map(f32::from_bits))];
        while let Some(next) = rim.remove(&last) {
            outline.push(Vec3::from_array(last.map(f32::from_bits)));
            last = next;
        }
        if last == first {
            let middle = outline.iter().sum::<Vec3>() / outline.len() as f32;
            caps.extend(outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [to, from, middle]));
        }
    }
    let any_faces = |way: f32| caps.iter().any(|&[a, b, c]| (b - a).cross(c - a).y * way > 1e-7);
    if any_faces(1.0) && any_faces(-1.0) { Vec::new() } else { caps }
}
