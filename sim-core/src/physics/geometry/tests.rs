use core::cmp::Ordering;
use std::vec;
use std::vec::Vec;

use bytemuck::Zeroable;
use glam::Vec3;

use super::*;
use crate::Random;
use crate::lanes::{Block, Portable};
use crate::memory::layout::Carver;

impl Leaf for (Aabb, u32) {
    fn bounds(&self) -> Aabb {
        self.0
    }

    fn tie_break(&self, other: &Self) -> Ordering {
        self.1.cmp(&other.1)
    }
}

fn any_box(random: &mut Random) -> Aabb {
    Aabb::around(random.direction() * random.range(0.0, 20.0), random.direction().abs() * random.range(0.0, 4.0))
}

#[test]
fn a_packed_tree_finds_what_a_scan_finds() {
    let mut random = Random::new(1);
    for count in [0, 1, 15, 16, 17, 256, 257, 5000] {
        let mut leaves: Vec<_> = (0..count).map(|id| (any_box(&mut random), id)).collect();
        let mut nodes = vec![Node::zeroed(); PackedTree::node_count(leaves.len())];
        PackedTree::sort(&mut leaves);
        let tree = PackedTree::build(&mut nodes, leaves.iter().map(Leaf::bounds));
        for query in (0..50).map(|_| any_box(&mut random)).chain([Aabb::EVERYWHERE]) {
            let mut overlaps = tree.overlapping::<Portable>(query);
            let expected = (0..leaves.len()).filter(|&index| leaves[index].0.overlaps(&query));
            assert!(core::iter::from_fn(|| overlaps.next::<Portable>()).eq(expected), "{count} leaves");
        }
    }
}

fn with_dynamic_tree(leaves: u32, test: impl FnOnce(&mut DynamicTree<'_>)) {
    let mut blocks = vec![Block::default(); DynamicTree::bytes(leaves) as usize / 64];
    test(&mut DynamicTree::carve(&mut Carver(bytemuck::cast_slice_mut(&mut blocks)), leaves));
}

#[test]
fn a_dynamic_tree_finds_what_a_scan_finds_as_leaves_come_and_go() {
    with_dynamic_tree(1000, |tree| {
        let (mut random, mut present) = (Random::new(2), Vec::new());
        for item in 0..10_000 {
            let wanted = if item / 2000 % 2 == 0 { 1000 } else { 0 };
            if present.len() < wanted || present.is_empty() {
                let bounds = any_box(&mut random);
                present.push((item, bounds, tree.insert(bounds, item)));
            } else {
                tree.remove(present.remove(random.below(present.len() as u32) as usize).2);
            }
            let query = any_box(&mut random);
            let mut found: Vec<_> = tree.overlapping(query).collect();
            found.sort_unstable();
            assert!(present.iter().filter(|leaf| leaf.1.overlaps(&query)).map(|leaf| leaf.0).eq(found));
            let (beam, reach) = (Beam::new(query, random.direction()), random.range(0.0, 30.0));
            let (mut pierced, mut found) = (Pierced::new(tree, &beam), Vec::new());
            while let Some(leaf) = pierced.next::<Portable>(reach) {
                found.push(tree.item(leaf));
            }
            found.sort_unstable();
            let is_met = |bounds: Aabb| {
                let (enters, leaves) = beam.span::<f32>(|side| bounds.sides()[side]);
                enters <= leaves && enters <= reach
            };
            assert!(present.iter().filter(|leaf| is_met(leaf.1)).map(|leaf| leaf.0).eq(found));
        }
    });
}

#[test]
fn a_row_or_a_heap_inserted_in_order_stays_shallow() {
    for step in [Vec3::X, Vec3::ZERO] {
        with_dynamic_tree(4096, |tree| {
            for item in 0..4096 {
                tree.insert(Aabb::around(step * item as f32, Vec3::ONE), item);
            }
            assert!(tree.levels() <= 4, "with seven children to a node, it cannot have {} levels", tree.levels());
        });
    }
}
