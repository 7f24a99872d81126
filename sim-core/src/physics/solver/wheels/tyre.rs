//! A tyre, with its wheel's inertia, its drive and its brake, solved together.
//!
//! Below its peak a tyre is a damper on its slip, whose strength falls with speed, so at rest it holds rigidly. The step is
//! implicit, which no speed or mass can make unstable.

use crate::lanes::Lanes;
use crate::physics::vehicles::FootingLanes;

/// A wheel that is well past its peak is driven and braked by only this share of its grip, so that it recovers.
const RECOVERING_SHARE: f32 = 0.75;
const PAST_PEAK: f32 = 1.3;
/// Below this many crawling speeds a tyre is not yet kept for steering, so that a lorry's scrubbing axles do not stall it.
const MANOEUVRING_SPEEDS: f32 = 4.0;
/// A differential locks fully once a wheel is this share of their speed ahead of the others.
const LOCKING_SHARE: f32 = 0.1;

/// Pairs are along the wheel's heading, and to its left.
#[derive(Clone, Copy)]
pub struct Patch<L> {
    /// Of the hub over the ground.
    pub speeds: [L; 2],
    pub couplings: [L; 2],
    pub impulses: [L; 2],
    pub rim_speed: L,
    /// The normal impulse of this wheel, and of all its vehicle's.
    pub load: L,
    pub total_load: L,
    /// The share of its drive that the differential adds.
    pub bias: L,
}

/// What a limited-slip differential would add to a wheel's drive, as a share of that.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn torque_bias<L: Lanes>(footing: &FootingLanes, lane: usize, mean_rim_speed: L, seconds: f32) -> L {
    let (drive, lock) = (footing.drive.get::<L>(lane), footing.limited_slip.get::<L>(lane));
    // No less than a sub-step's drive could change it by, or it would overshoot.
    let least = drive.abs() * lock * (2.0 * seconds) / footing.rim_mass.get::<L>(lane);
    let span = (mean_rim_speed.abs() * LOCKING_SHARE + footing.crawl_speed.get::<L>(lane) * 0.5).max(least);
    ((mean_rim_speed - footing.rim_speed.get::<L>(lane)).flipped_by(drive) / span).within(L::splat(1.0)) * lock
}

impl<L: Lanes> Patch<L> {
    /// Also returns its slips before, as shares of its speed.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve(self, footing: &FootingLanes, lane: usize, seconds: f32) -> (Self, [L; 2]) {
        let (zero, one) = (L::zero(), L::splat(1.0));
        let (crawl, friction) = (footing.crawl_speed.get::<L>(lane), footing.friction.get::<L>(lane));
        let peaks = [footing.peak_slips[0].get::<L>(lane), footing.peak_slips[1].get::<L>(lane)];
        let (speed, sliding) =
            (self.speeds[0].abs().max(self.rim_speed.abs()), [self.rim_speed - self.speeds[0], -self.speeds[1]]);
        let per_speed = L::select(self.load.gt(zero), one / speed.max(crawl), zero);
        let slips = [sliding[0] * per_speed, sliding[1] * per_speed];
        let most = friction * self.load * fading(footing, lane, slips, peaks);

        // The slip for a unit of impulse. Across, that follows the wheel's share at rest, so braking does not loosen the tail.
        let (per_most, at_rest) = (most.recip_above(1e-20), friction * self.total_load * footing.share.get::<L>(lane));
        let secant = length(sliding) * per_most;
        let give =
            [(speed * peaks[0] * per_most).max(secant), (speed * peaks[1] * at_rest.recip_above(1e-20)).max(secant)];

        let (rim_mass, start) = (footing.rim_mass.get::<L>(lane), footing.rim_speed.get::<L>(lane));
        let [brake, drive] = self.torques(footing, lane, seconds, most, (speed, slips[0] * peaks[0].recip_above(0.0)));
        let (momentum, unaided) = (rim_mass * start + drive, self.speeds[0] - self.impulses[0] * self.couplings[0]);
        // First as if the brake held the wheel still. What it cannot hold spins it.
        let held = (-unaided * (self.couplings[0] + give[0]).recip_above(1e-30)).within(most);
        let (braking, per_rim) = ((held - momentum).within(brake), one / rim_mass);
        let rolling = ((momentum + braking) * per_rim - unaided) / (self.couplings[0] + give[0] + per_rim);
        let along = L::select((held - momentum).abs().le(brake), held, rolling);
        let across =
            (self.impulses[1] * self.couplings[1] - self.speeds[1]) * (self.couplings[1] + give[1]).recip_above(1e-30);

        let scale = most / length([along, across]).max(most).max(L::splat(1e-30));
        let left = momentum - along * scale;
        (
            Self {
                impulses: [along * scale, across * scale],
                rim_speed: (left - left.within(brake)) * per_rim,
                ..self
            },
            slips,
        )
    }

    /// The most impulse of the brakes at the rim, and that of the drive. `slip` is in peaks.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn torques(&self, footing: &FootingLanes, lane: usize, seconds: f32, most: L, (speed, slip): (L, L)) -> [L; 2] {
        let (one, crawl, rim_mass) =
            (L::splat(1.0), footing.crawl_speed.get::<L>(lane), footing.rim_mass.get::<L>(lane));
        let spare = (most * most - self.impulses[1] * self.impulses[1]).max(L::zero()).sqrt();
        let share = L::select(slip.abs().gt(L::splat(PAST_PEAK)), L::splat(RECOVERING_SHARE), one);
        let manoeuvring = (-(speed / (crawl * MANOEUVRING_SPEEDS)) + 1.5).min(L::splat(0.8));
        let least = [footing.least_shares[0].get::<L>(lane), footing.least_shares[1].get::<L>(lane)];

        let brake = footing.brake.get::<L>(lane) * seconds + footing.brake_per_load.get::<L>(lane) * self.load;
        let may_lock = least[0].gt(one) | speed.lt(crawl) | self.load.le(L::zero());
        let brake = L::select(may_lock, brake, brake.min(spare.max(most * least[0]) * share));

        let (wanted, start) =
            (footing.drive.get::<L>(lane) * (self.bias + 1.0) * seconds, footing.rim_speed.get::<L>(lane));
        let (ahead, load) = (start.flipped_by(wanted), self.impulses[0].flipped_by(wanted));
        let to_limit = (footing.most_rim_speed.get::<L>(lane) - ahead) * rim_mass + load;
        // In the air it is let spin a little faster than the ground goes by.
        let in_air = (self.speeds[0].flipped_by(wanted) + crawl * MANOEUVRING_SPEEDS - ahead) * rim_mass;
        let gripped = L::select(self.load.gt(L::zero()), spare.max(most * least[1].max(manoeuvring)) * share, in_air);
        let allowed = L::select(least[1].gt(one), to_limit, to_limit.min(gripped));
        [brake + footing.handbrake.get::<L>(lane) * seconds, wanted.within(allowed.max(L::zero()))]
    }
}

/// The share of its peak grip that a tyre has left at these slips.
#[cfg_attr(not(unoptimised), inline(always))]
fn fading<L: Lanes>(footing: &FootingLanes, lane: usize, slips: [L; 2], peaks: [L; 2]) -> L {
    let ends = [footing.sliding_slips[0].get::<L>(lane), footing.sliding_slips[1].get::<L>(lane)];
    let in_peaks = length([slips[0] * peaks[0].recip_above(0.0), slips[1] * peaks[1].recip_above(0.0)]);
    let in_ends = length([slips[0] * ends[0].recip_above(0.0), slips[1] * ends[1].recip_above(0.0)]);
    let fallen =
        (in_ends * (in_peaks - 1.0) * (in_peaks - in_ends).recip_above(1e-6)).max(L::zero()).min(L::splat(1.0));
    fallen * (footing.sliding_grip.get::<L>(lane) - 1.0) + 1.0
}

#[cfg_attr(not(unoptimised), inline(always))]
fn length<L: Lanes>([x, y]: [L; 2]) -> L {
    (x * x + y * y).sqrt()
}
