//! Foresees how far each contact would give way in the base batch, one in each lane.

use glam::Vec3;

use super::load::{BodyLoad, JOINTED_MASS_RATIO, holding};
use super::{STIFF_LOAD_RATIO, compliance};
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Vec3s, dispatch, prefetch, set_lanes};
use crate::physics::constants::{CONTACT_SAG, PLASTIC_RESTITUTION, STANDARD_GRAVITY, SUB_STEPS};
use crate::physics::contacts::{Link, Manifold, Manifolds, link_marks};
use crate::physics::solver::body_rows::BodyRows;
use crate::physics::solver::demand::Demand;
use crate::physics::solver::entry::Entry;
use crate::threads::team::ThreadTeam;

const CONTACTS_PER_CHUNK: usize = 512;

/// The overlap that is let be, as a share of the thinner body.
const OVERLAP_SHARE: f32 = 0.012;
/// A body that is struck by one this much heavier, and is held from behind, throws it back like a spring. A limb, which
/// gives way, counts from [`JOINTED_MASS_RATIO`]...
const UNEQUAL_MASS_RATIO: f32 = 4.5;
/// ...by enough to see, from this speed.
const UNEQUAL_METRES_PER_SECOND: f32 = 0.5;
/// Even equal masses are thrown back a little, from this speed.
const PASSING_METRES_PER_SECOND: f32 = 1.5;
/// A hard island stays so until its loads have fallen by this factor. It would twitch if it went back and forth.
const KEEPING_MARGIN: f32 = 1.6;
/// A spring would throw out a body that has sunk by this share of the thinner one.
const SUNK_SHARE: f32 = 0.1;
/// A column of soft contacts buckles once its foot's strain times the square of its layers is about 2.
const BUCKLING_NUMBER: f32 = 0.4;

pub struct ContactDemands<'a> {
    pub loads: &'a [BodyLoad],
    pub links: &'a [Link],
    pub manifolds: &'a [Manifold],
    pub gravity: Vec3,
    pub tick_seconds: f32,
}

/// The parts of a [`BodyLoad`] in each lane that every contact needs.
#[derive(Clone, Copy)]
struct Side<L> {
    inverse_mass: L,
    thickness: L,
    assembly_mass: L,
    weight: L,
    velocity: Vec3s<L>,
    holding: L,
}

/// One contact in each lane.
struct Pairs<L: Lanes> {
    rows: [[u32; BLOCK_LANES]; 2],
    a: Side<L>,
    b: Side<L>,
    sustained_load: L,
    is_new: L::Mask,
    is_promoted: L::Mask,
}

impl ContactDemands<'_> {
    /// Gives each of the entries its demand.
    pub fn judge(&self, entries: &mut [Entry], team: &ThreadTeam<'_>) {
        let (simd, count) = (team.simd, entries.len());
        team.for_each(entries, count, CONTACTS_PER_CHUNK, |_, entries| {
            dispatch!(simd, Self::judge_chunk(self, entries))
        });
    }

    /// Most contacts need nothing even at the worst that their bodies could do, and are not looked at further.
    #[inline(always)]
    fn judge_chunk<L: Lanes>(&self, entries: &mut [Entry]) {
        let (mut doubtful, mut count) = ([0_u16; CONTACTS_PER_CHUNK], 0);
        for (first, vector) in (0..).step_by(L::WIDTH).zip(entries.chunks(L::WIDTH)) {
            let pairs = self.gather::<L>(|lane| &vector[lane.min(vector.len() - 1)]);
            let is_doubtful = !self.is_easy(&pairs) | pairs.is_new & pairs.is_shared() | pairs.is_promoted;
            for lane in set_lanes((L::first(vector.len()) & is_doubtful).bits()) {
                self.manifolds.get(vector[lane].constraint as usize).into_iter().for_each(prefetch);
                (doubtful[count], count) = ((first + lane) as u16, count + 1);
            }
        }
        for vector in doubtful[..count].chunks(L::WIDTH) {
            let (mut of, mut manifolds) = ([&entries[0]; BLOCK_LANES], [&Manifold::EMPTY; BLOCK_LANES]);
            for lane in 0..L::WIDTH {
                of[lane] = &entries[usize::from(vector[lane.min(vector.len() - 1)])];
                manifolds[lane] = &self.manifolds[of[lane].constraint as usize];
            }
            let demands = self.look_at(&self.gather::<L>(|lane| of[lane]), &Manifolds::gather(|lane| manifolds[lane]));
            vector.iter().zip(demands).for_each(|(&index, demand)| entries[usize::from(index)].demand = demand);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn gather<'e, L: Lanes>(&self, of: impl Fn(usize) -> &'e Entry) -> Pairs<L> {
        let (mut rows, mut links) = ([[0; BLOCK_LANES]; 2], [&self.links[0]; BLOCK_LANES]);
        for lane in 0..L::WIDTH {
            ([rows[0][lane], rows[1][lane]], links[lane]) = (of(lane).rows, &self.links[of(lane).constraint as usize]);
        }
        let mut columns = [[0.0; BLOCK_LANES]; 2];
        for (lane, link) in links.iter().enumerate().take(L::WIDTH) {
            (columns[0][lane], columns[1][lane]) =
                (link.sustained_load, (link.marks & (link_marks::NEW | link_marks::PROMOTED)).into());
        }
        // No contact is both.
        let (marks, new) = (L::load(&columns[1]), L::splat(link_marks::NEW.into()));
        Pairs {
            rows,
            a: Side::gather(BodyRows::new(&rows[0][..L::WIDTH]).of(self.loads)),
            b: Side::gather(BodyRows::new(&rows[1][..L::WIDTH]).of(self.loads)),
            sustained_load: L::load(&columns[0]),
            is_new: marks.gt(L::zero()) & marks.le(new),
            is_promoted: marks.gt(new),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn is_easy<L: Lanes>(&self, pairs @ Pairs { a, b, .. }: &Pairs<L>) -> L::Mask {
        let (load, light) = (pairs.sustained_load.max(a.weight.max(b.weight)), a.inverse_mass.max(b.inverse_mass));
        let sag = load * (a.inverse_mass + b.inverse_mass) * compliance(CONTACT_SAG, self.tick_seconds);
        let (layers, thickness) = (load * light * (1.0 / STANDARD_GRAVITY), a.thickness.min(b.thickness));
        let is_slow = (a.velocity - b.velocity)
            .length_squared()
            .lt(L::splat(PASSING_METRES_PER_SECOND * PASSING_METRES_PER_SECOND));
        sag.le(thickness * OVERLAP_SHARE)
            & (layers * layers * sag).le(thickness * BUCKLING_NUMBER)
            & pairs.mass_ratio().lt(L::splat(UNEQUAL_MASS_RATIO))
            & (is_slow | !pairs.is_shared())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn look_at<L: Lanes>(&self, pairs: &Pairs<L>, manifold: &Manifolds<L>) -> [Demand; BLOCK_LANES] {
        let (zero, one, [a_rows, b_rows]) = (L::zero(), L::splat(1.0), &pairs.rows);
        let (of_a, of_b) =
            (BodyRows::new(&a_rows[..L::WIDTH]).of(self.loads), BodyRows::new(&b_rows[..L::WIDTH]).of(self.loads));
        let [a_spin, a_force] = L::gather_twice(|lane| [of_a(lane).rows()[2], of_a(lane).rows()[3]]);
        let [b_spin, b_force] = L::gather_twice(|lane| [of_b(lane).rows()[2], of_b(lane).rows()[3]]);
        let is_b_light = pairs.b.inverse_mass.gt(pairs.a.inverse_mass);
        let (light, other) = (Side::select(is_b_light, pairs.b, pairs.a), Side::select(is_b_light, pairs.a, pairs.b));

        // A light body that nothing holds from behind just gives way.
        let is_pressed = light.holding.gt(zero) & other.inverse_mass.gt(zero);
        let force = Vec3s::select(is_b_light, Vec3s::from_row(a_force).0, Vec3s::from_row(b_force).0);
        let pull = Vec3s::splat(self.gravity) * other.assembly_mass + force;
        let presses = pull.dot(Vec3s::select(is_b_light, manifold.normal, -manifold.normal)).gt(pull.length() * 0.3);
        let load = pairs.sustained_load.max(light.weight).max(L::select(is_pressed & presses, other.weight, zero));
        let ratio = light.assembly_mass.max(L::select(is_pressed, other.assembly_mass, zero)) * light.inverse_mass;

        let is_chained =
            ratio.gt(L::splat(1.01)) | light.holding.max(other.holding).gt(zero) & other.inverse_mass.gt(zero);
        let spins = [Vec3s::from_row(a_spin).0, Vec3s::from_row(b_spin).0];
        let approach = L::select(is_chained, self.approach(pairs.a.velocity - pairs.b.velocity, spins, manifold), zero);
        let is_limb = light.holding.ge(L::splat(holding::JOINTED))
            & (light.assembly_mass * light.inverse_mass).lt(L::splat(1.01));
        let is_unequal = ratio.ge(L::select(is_limb, L::splat(JOINTED_MASS_RATIO), L::splat(UNEQUAL_MASS_RATIO)));
        let (blow, thickness) = (L::select(is_unequal, approach, zero), light.thickness.min(other.thickness));
        let dent = blow * (self.tick_seconds / SUB_STEPS as f32) * ratio.sqrt() / thickness;
        let strain =
            load * (light.inverse_mass + other.inverse_mass) * compliance(CONTACT_SAG, self.tick_seconds) / thickness;
        let (layers, excess) =
            (load * light.inverse_mass * (1.0 / STANDARD_GRAVITY), (strain + dent) * (1.0 / OVERLAP_SHARE));
        let keeping = L::select(pairs.is_promoted, L::splat(KEEPING_MARGIN), one);
        let (excess, [s0, s1, s2, s3]) = (L::select(excess.gt(one), excess, excess * keeping), manifold.separation);
        let is_sunk = s0.min(s1).min(s2.min(s3)).lt(thickness * -SUNK_SHARE);

        let is_known = !pairs.is_promoted & !(pairs.is_new & pairs.is_shared() & is_sunk);
        let (needs, is_limb) = ((!(self.is_easy(pairs) & is_known)).bits(), is_limb.bits());
        // Only the iterated contacts pass a bounce on.
        let is_passing =
            approach.gt(L::splat(PASSING_METRES_PER_SECOND)) & manifold.restitution.le(L::splat(PLASTIC_RESTITUTION));
        let flags = [
            (Demand::STIFF, (excess.gt(one) & (layers * keeping).gt(L::splat(STIFF_LOAD_RATIO))).bits()),
            (
                Demand::TALL,
                (layers * layers * strain * (keeping * keeping * keeping)).gt(L::splat(BUCKLING_NUMBER)).bits(),
            ),
            (Demand::IMPACT, (blow.gt(L::splat(UNEQUAL_METRES_PER_SECOND)) | dent.gt(L::splat(OVERLAP_SHARE))).bits()),
            (Demand::PASSING, (is_passing | is_chained & is_sunk).bits()),
        ];
        let (mut excesses, mut demands) = ([0.0; BLOCK_LANES], [Demand::NONE; BLOCK_LANES]);
        excess.store(&mut excesses);
        for lane in set_lanes(needs & (excess.gt(one).bits() | flags[1].1 | flags[2].1 | flags[3].1)) {
            let mut demand = Demand::of_excess(excesses[lane]);
            for (flag, lanes) in flags {
                demand = demand.with(flag, lanes >> lane & 1 == 1);
            }
            demands[lane] = if is_limb >> lane & 1 == 1 { demand.of_limb() } else { demand };
        }
        demands
    }

    /// The greatest closing speed of the points that will touch in this tick. `velocity` is A's less B's.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn approach<L: Lanes>(&self, velocity: Vec3s<L>, [a, b]: [Vec3s<L>; 2], manifold: &Manifolds<L>) -> L {
        let of_origins = (velocity - b.cross(manifold.offset)).dot(manifold.normal);
        let (by_turning, mut most) = (manifold.normal.cross(a - b), L::zero());
        for point in 0..4 {
            let speed = of_origins + by_turning.dot(manifold.anchor[point]);
            most =
                most.max(L::select(manifold.separation[point].lt(speed * (2.0 * self.tick_seconds)), speed, L::zero()));
        }
        most
    }
}

impl<L: Lanes> Side<L> {
    #[inline(always)]
    fn gather<'a>(of: impl Fn(usize) -> &'a BodyLoad) -> Self {
        let [[inverse_mass, thickness, assembly_mass, weight], motion] =
            L::gather_twice(|lane| [of(lane).rows()[0], of(lane).rows()[1]]);
        let (velocity, holding) = Vec3s::from_row(motion);
        Self { inverse_mass, thickness, assembly_mass, weight, velocity, holding }
    }

    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            inverse_mass: L::select(mask, yes.inverse_mass, no.inverse_mass),
            thickness: L::select(mask, yes.thickness, no.thickness),
            assembly_mass: L::select(mask, yes.assembly_mass, no.assembly_mass),
            weight: L::select(mask, yes.weight, no.weight),
            velocity: Vec3s::select(mask, yes.velocity, no.velocity),
            holding: L::select(mask, yes.holding, no.holding),
        }
    }
}

impl<L: Lanes> Pairs<L> {
    /// Of the heavier assembly to the lighter body.
    #[inline(always)]
    fn mass_ratio(&self) -> L {
        self.a.inverse_mass.max(self.b.inverse_mass) * self.a.assembly_mass.max(self.b.assembly_mass)
    }

    /// Whether more than one body's mass is behind it.
    #[inline(always)]
    fn is_shared(&self) -> L::Mask {
        self.a.inverse_mass.min(self.b.inverse_mass).gt(L::zero()) | self.mass_ratio().gt(L::splat(1.01))
    }
}
