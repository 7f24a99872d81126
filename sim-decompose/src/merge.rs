//! Merges hulls, first those whose union adds the least volume. parry3d's V-HACD leaves this step out.

use std::collections::HashMap;

use crate::hull::Hull;
use crate::surface::are_near;

/// A merge that adds less than this share of all the hulls' volume is made even when there are few enough.
const FREE_SHARE: f32 = 0.0025;
/// Only hulls this near are tried, as a share of the mesh's size. It doubles when none are.
const FIRST_MARGIN: f32 = 0.02;

pub fn down_to(hulls: Vec<Hull>, max_hulls: usize) -> Option<Vec<Hull>> {
    let free_volume = FREE_SHARE * hulls.iter().map(|hull| hull.volume).sum::<f32>();
    let (mut next_key, mut margin) = (hulls.len(), FIRST_MARGIN);
    let (mut hulls, mut added_volumes) = (Vec::from_iter(hulls.into_iter().enumerate()), HashMap::new());
    loop {
        let (is_forced, mut best) = (hulls.len() > max_hulls, None);
        for (i, (a_key, a)) in hulls.iter().enumerate() {
            for (j, (b_key, b)) in hulls[..i].iter().enumerate().filter(|it| are_near(a.bounds, it.1.1.bounds, margin))
            {
                let added = *added_volumes.entry((*a_key, *b_key)).or_insert_with(|| added_volume(a, b));
                let is_allowed = is_forced || added < free_volume;
                if is_allowed && best.is_none_or(|(least, _, _)| added < least) {
                    best = Some((added, i, j));
                }
            }
        }
        match best {
            Some((_, later, earlier)) => {
                let corners = [later, earlier].map(|index| hulls.remove(index).1.corners).concat();
                hulls.push((next_key, Hull::around(&corners)?));
                next_key += 1;
            }
            None if is_forced => margin *= 2.0,
            None => return Some(hulls.into_iter().map(|(_, hull)| hull).collect()),
        }
    }
}

fn added_volume(a: &Hull, b: &Hull) -> f32 {
    Hull::exact(&[&a.corners[..], &b.corners].concat()).map_or(f32::MAX, |union| union.volume - a.volume - b.volume)
}
