use std::vec::Vec;

use glam::{Mat3, Quat, Vec3};

use super::*;
use crate::Random;

const AWKWARD: [f32; 16] =
    [0.0, -0.0, 1.0, -1.0, 0.1, -0.3, 2.5, -2.5, 1e-40, -1e-13, 3e38, -3e38, 8388607.5, -1e10, f32::INFINITY, f32::NAN];

/// Every operation on every pair of awkward values, as bits.
struct EveryOperation;

impl Kernel for EveryOperation {
    type Output = Vec<[u32; 16]>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let mut table = Vec::new();
        for other in AWKWARD {
            let mut results = [Block::default(); 18];
            for lane in offsets::<L>() {
                let (a, b) = (Block(AWKWARD).get::<L>(lane), L::splat(other));
                let (yes, no) = (L::splat(1.0), L::zero());
                let arithmetic = [a + b, a - b, a * b, a / b, -a, a.sqrt(), a.abs(), a.floor(), a.min(b), a.max(b)];
                let derived = [a.within(b), a.flipped_by(b), a.flushed()];
                let masks = [a.lt(b), a.le(b), !a.gt(b), a.ge(b) & a.lt(yes), a.lt(no) | b.lt(no)];
                let values = arithmetic.into_iter().chain(derived).chain(masks.map(|mask| L::select(mask, yes, no)));
                for (result, value) in results.iter_mut().zip(values) {
                    result.set(lane, value);
                }
            }
            table.extend(results.map(|block| block.0.map(|value| if value.is_nan() { 1 } else { value.to_bits() })));
        }
        table
    }
}

#[test]
fn every_back_end_gives_the_scalar_bits() {
    let expected = Simd::SCALAR.run(EveryOperation);
    for simd in Simd::testable() {
        for (index, (got, expected)) in simd.run(EveryOperation).iter().zip(&expected).enumerate() {
            assert_eq!(got, expected, "{simd}, operation {} against {}", index % 18, AWKWARD[index / 18]);
        }
    }
}

struct Transposes;

impl Kernel for Transposes {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let row = |lane: usize| [0, 1, 2, 3].map(|column| (lane * 10 + column) as f32);
        let columns = L::gather(row);
        for (column, lanes) in columns.into_iter().enumerate() {
            let mut block = Block::default();
            block.set(0, lanes);
            assert!((0..L::WIDTH).all(|lane| block.0[lane] == row(lane)[column]));
        }
        let mut rows = Vec::new();
        L::scatter(columns, |lane, values| rows.push((lane, values)));
        assert_eq!(rows, (0..L::WIDTH).map(|lane| (lane, row(lane))).collect::<Vec<_>>());
        let twice = L::gather_twice(|lane| [row(lane), row(lane + 16)]);
        L::scatter(twice[0], |lane, values| assert_eq!(values, row(lane)));
        L::scatter(twice[1], |lane, values| assert_eq!(values, row(lane + 16)));
        let mut rows = Vec::new();
        L::scatter_twice(twice, |lane, values| rows.push((lane, values)));
        assert_eq!(rows, (0..L::WIDTH).map(|lane| (lane, [row(lane), row(lane + 16)])).collect::<Vec<_>>());
        for count in 0..20 {
            assert_eq!(L::first(count).bits(), (1 << count.min(L::WIDTH)) - 1);
        }
    }
}

#[test]
fn rows_and_masks_keep_lane_order() {
    Simd::testable().for_each(|simd| simd.run(Transposes));
}

#[test]
#[expect(clippy::disallowed_methods, reason = "glam is the oracle")]
fn rotations_agree_with_glam() {
    let mut random = Random::new(1);
    for _ in 0..1000 {
        let (turn, vector) = (random.direction() * random.range(0.0, 0.78), random.direction());
        let (a, b) = (Quat::from_scaled_axis(turn), Quat::from_scaled_axis(random.direction() * 2.0));
        let (ours_a, ours_b) = (Quats::<f32>::from_small_turn(Vec3s::splat(turn)), Quats::<f32>::splat(b));
        assert!(Quat::from(ours_a).abs_diff_eq(a, 1e-5));
        assert!(Quat::from(ours_a * ours_b).abs_diff_eq(a * b, 1e-5));
        assert!(Quat::from(ours_a.nlerp(ours_b, 0.3)).abs_diff_eq(a.lerp(b, 0.3), 1e-5));
        assert!(Vec3::from(ours_b.rotate(Vec3s::splat(vector))).abs_diff_eq(b * vector, 1e-5));
        let product = Mat3s::from_rotation(ours_a).transposed() * Mat3s::from_rotation(ours_b);
        let expected = Mat3::from_quat(a.inverse() * b) * vector;
        assert!(Vec3::from(product * Vec3s::splat(vector)).abs_diff_eq(expected, 1e-4));
        let across = Vec3::from(Vec3s::<f32>::splat(vector).perpendicular());
        assert!(across.dot(vector).abs() < 1e-6 && across.is_normalized());
    }
}

#[test]
fn back_ends_are_found_by_name() {
    for simd in Simd::available() {
        assert_eq!(Simd::named(simd.name()), Ok(simd));
    }
    assert_eq!(Simd::named("auto"), Ok(Simd::widest()));
    assert!(Simd::named("mmx").is_err());
}
