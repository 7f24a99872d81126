//! Finds what the awake bodies displace, lifts them by its weight, and sizes their drag.
//!
//! Drag is that of the box which has the submerged part's spread, so a hull slips forward more easily than sideways. Buoyancy is
//! explicit. That is stable at any density, because the implicit drag at the surface is never less than what would stop its overshoot.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::displacement::{Displacement, Level};
use super::{Volume, Waters};
use crate::Capacities;
use crate::lanes::{Lanes, Mat3s};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::bodies::{BORNE, traits};
use crate::physics::colliders::{Key, flags};
use crate::physics::constants::STANDARD_GRAVITY;
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::parameters::Parameters;
use crate::physics::shapes::MassProperties;
use crate::physics::space::Space;
use crate::threads::team::ThreadTeam;

const BODIES_PER_CHUNK: usize = 16;
/// Half the drag coefficient.
const FORM_DRAG: f32 = 0.4;
/// Linear drag is as if the body had these shares of the speed of a wave of its length: under water, and at the surface along it
/// and across it, where it makes waves.
const DEEP_SHARE: f32 = 0.1;
const SURFACE_SHARES: [f32; 2] = [0.25, 0.7];
/// And across the surface, no less than this many ticks of falling.
const LEAST_FALL_TICKS: f32 = 3.0;
/// A body that has this share of its volume out of the water makes all its waves.
const EMERGED_SHARE: f64 = 0.005;
/// What floats creeps to its depth, so it is still only once it rises or rolls by less than this share of its size in a second...
const STILL_SHARE_PER_SECOND: f32 = 2e-3;
/// ...or than this. The second is for one that touches something, and so trembles.
const STILL_METRES_PER_SECOND: [f32; 2] = [1e-3, 1e-2];

/// One body in water.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Drag {
    pub row: u32,
    /// Of the submerged part, and the way to its middle from the body's centre.
    pub axes: [Vec3; 3],
    pub arm: Vec3,
    pub flow: Vec3,
    /// Along each axis and then about each: the force for a unit of speed, and for a unit of its square.
    pub coefficients: [[f32; 2]; 6],
    force: Vec3,
    torque: Vec3,
    /// The first of the volumes that it may be in, and one past the last.
    volumes: [u32; 2],
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let bodies = if capacities.waters == 0 { 0 } else { capacities.moving_bodies() as u64 };
    bytes_of::<Drag>(bodies) + bytes_of::<[u32; 2]>(bodies)
}

impl Waters<'_> {
    /// Adds buoyancy to the bodies' forces, and returns their drag.
    pub fn bear<'a>(
        &self,
        space: &mut Space<'_>,
        parameters: &Parameters,
        scratch: &'a Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> &'a [Drag] {
        let (bodies, count) = (&space.bodies, self.volumes.records.len() as u32);
        if count == 0 {
            return &[];
        }
        let (ranges, drags) = (scratch.scratch::<[u32; 2]>(bodies.awake()), scratch.scratch::<Drag>(bodies.awake()));
        ranges.fill([count, 0]);
        for (index, volume) in (0..).zip(&*self.volumes.records).filter(|it| it.1.mask != 0) {
            space.shapes.leaves_in(space.movers.tree(), volume.bounds(), &mut |leaf| {
                let range = &mut ranges[space.row(Key(space.movers.item(leaf)))];
                *range = [range[0].min(index), index + 1];
            });
        }
        for wave in self.waves.iter() {
            ranges.get_mut(bodies.row(wave.slot)).into_iter().for_each(|range| *range = [0, count]);
        }
        let wet = (0..).zip(&*ranges).filter(|&(row, range)| range[1] > 0 && bodies.is_dynamic(row as usize));
        let count = drags
            .iter_mut()
            .zip(wet)
            .map(|(drag, (row, &volumes))| *drag = Drag { row, volumes, ..Drag::zeroed() })
            .count();
        team.for_runs(&mut *drags, count, BODIES_PER_CHUNK, |_, _, drags| {
            drags.iter_mut().for_each(|drag| self.immerse(space, parameters, drag));
        });
        let mut kept = 0;
        for index in 0..count {
            let drag @ Drag { row, force, torque, .. } = drags[index];
            if drag.axes[0] != Vec3::ZERO {
                space.bodies.add_force(row as usize, force, torque);
                space.bodies.flags[row as usize] |= BORNE;
                (drags[kept], kept) = (drag, kept + 1);
            }
        }
        &drags[..kept]
    }

    /// It is left with no axes if the body is dry.
    fn immerse(&self, space: &Space<'_>, parameters: &Parameters, drag: &mut Drag) {
        let (bodies, row) = (&space.bodies, drag.row as usize);
        let (origin, axes, wave) =
            (bodies.origin(row), bodies.axes(row), self.wave(bodies.slot[row]).unwrap_or_default());
        // All is in the body's frame, from its centre.
        let (centre, from_centre) = (bodies.centre(row, origin), Pose::at(-bodies.extra(row).centre));
        let normal = Vec3::new(-wave.slope.x, 1.0, -wave.slope.y).normalize();
        let (mut total, mut whole) = (Immersion::NONE, 0.0);
        for collider in space.colliders_of(row).filter(|it| !it.is(flags::SENSOR)) {
            let (shape, pose) = (collider.shape(), collider.pose_with(from_centre));
            let (bounds, properties) =
                (space.shapes.bounds(shape, axes.then(pose)), space.shapes.mass_properties(shape));
            let under = |up: Vec3, height: f32| {
                let (middle, reach) = (bounds.centre().dot(up) - height * up.y, bounds.half().dot(up.abs()));
                let mut sum =
                    if middle <= -reach { Displacement::of_whole(&properties, pose) } else { Displacement::NONE };
                if middle.abs() < reach {
                    let level = Level { normal: axes.unturn(up), offset: height * up.y };
                    space
                        .shapes
                        .pieces(shape, pose, None, &mut |piece| sum = sum + Displacement::of_piece(piece, level));
                }
                sum
            };
            let (mut own, mut most) = (Immersion::NONE, 0.0);
            let volumes = self.volumes.records[drag.volumes[0] as usize..drag.volumes[1] as usize].iter();
            for volume in volumes.filter(|it| it.mask & collider.filter().layer != 0) {
                let Aabb { min, max } = volume.bounds_from(origin);
                let (min, max) = (min - centre, max - centre);
                let shares =
                    ((bounds.max.min(max) - bounds.min.max(min)) / (bounds.max - bounds.min)).xz().max(Vec2::ZERO);
                if shares.element_product() > 0.0 && min.y < bounds.max.y {
                    let wet = under(normal, max.y + wave.height);
                    most = wet.volume.clamp(most, f64::MAX);
                    own.add((wet + under(Vec3::Y, min.y) * -1.0) * shares.element_product().into(), volume);
                }
            }
            // Volumes that overlap share it.
            total.add_all(&own, if own.displaced.volume > most { most / own.displaced.volume } else { 1.0 });
            whole += f64::from(properties.volume);
        }
        if total.displaced.volume > 1e-9 * whole {
            let gravity = parameters.gravity * bodies.extra(row).gravity_scale();
            drag.force = gravity * -total.kilograms as f32;
            drag.torque = axes.turn((total.moment / total.kilograms).as_vec3()).cross(drag.force);
            let emerged = ((1.0 - total.displaced.volume / whole) / EMERGED_SHARE).clamp(0.0, 1.0) as f32;
            total.size_drag(
                drag,
                axes,
                (normal, emerged),
                LEAST_FALL_TICKS * gravity.length() * parameters.tick_seconds,
            );
        }
    }
}

/// Sums over the waters that a body is in. The last three are weighted by the first.
struct Immersion {
    displaced: Displacement,
    kilograms: f64,
    moment: DVec3,
    flow: DVec3,
    drag: f64,
}

impl Immersion {
    const NONE: Self =
        Self { displaced: Displacement::NONE, kilograms: 0.0, moment: DVec3::ZERO, flow: DVec3::ZERO, drag: 0.0 };

    fn add(&mut self, displaced: Displacement, water: &Volume) {
        if displaced.volume > 0.0 {
            let kilograms = displaced.volume * f64::from(water.density);
            let (moment, flow) = (displaced.centre() * kilograms, water.flow.as_dvec3() * kilograms);
            self.add_all(&Self { displaced, kilograms, moment, flow, drag: f64::from(water.drag) * kilograms }, 1.0);
        }
    }

    fn add_all(&mut self, other: &Self, share: f64) {
        (self.displaced, self.kilograms) =
            (self.displaced + other.displaced * share, self.kilograms + other.kilograms * share);
        (self.moment, self.flow) = (self.moment + other.moment * share, self.flow + other.flow * share);
        self.drag += other.drag * share;
    }

    fn size_drag(&self, drag: &mut Drag, body: Pose<f32>, (normal, emerged): (Vec3, f32), least_speed: f32) {
        let (spread, volume) = (self.displaced.spread(), self.displaced.volume as f32);
        let (density, strength) = (self.kilograms as f32 / volume, (self.drag / self.kilograms) as f32);
        let (_, turn) = MassProperties { inertia: spread.as_mat3(), ..MassProperties::zeroed() }.principal();
        let Mat3s { x, y, z } = Mat3s::from_rotation(turn);
        let axes = [x, y, z].map(Vec3::from);
        let half =
            axes.map(|it| Lanes::sqrt(Lanes::max(3.0 * it.as_dvec3().dot(spread * it.as_dvec3()) as f32, 1e-18)));
        (drag.axes, drag.flow) = (axes.map(|it| body.turn(it)), (self.flow / self.kilograms).as_vec3());
        drag.arm = body.turn(self.displaced.centre().as_vec3());
        for (axis, [next, last]) in [[1, 2], [2, 0], [0, 1]].into_iter().enumerate() {
            let mass = density * Lanes::min(0.5 * volume / half[axis], 8.0 * half[next] * half[last]);
            let (wave_speed, upright) =
                (Lanes::sqrt(2.0 * STANDARD_GRAVITY * half[axis]) * strength, drag.axes[axis].dot(normal).abs());
            let of_waves = Lanes::max(wave_speed * SURFACE_SHARES[1], least_speed) * upright;
            let speed =
                Lanes::max(DEEP_SHARE * wave_speed, Lanes::max(of_waves, wave_speed * SURFACE_SHARES[0]) * emerged);
            let [linear, quadratic] = [mass * Lanes::max(speed, least_speed * upright), mass * FORM_DRAG * strength];
            drag.coefficients[axis] = [linear, quadratic];
            for (about, arm) in [(next, half[last]), (last, half[next])] {
                drag.coefficients[3 + about][0] += linear * arm * arm / 3.0;
                drag.coefficients[3 + about][1] += quadratic * arm * arm * arm / 4.0;
            }
        }
    }
}

/// After the solver, restarts the sleep timers of those that have not settled, or that the flow is still to carry off.
pub fn keep_awake(drags: &[Drag], space: &mut Space<'_>) {
    for drag in drags {
        let (row, shape) = (drag.row as usize, *space.own(drag.row as usize).shape());
        let (touches, size) =
            (space.bodies.colours[row] != 0 || space.bodies.is(row, traits::LINKED), shape.half + shape.radius);
        let most = Lanes::max(
            2.0 * size.min_element() * STILL_SHARE_PER_SECOND,
            STILL_METRES_PER_SECOND[usize::from(touches)],
        );
        let speed =
            space.bodies.velocity_of(row).y.abs() + space.bodies.spin_of(row).xz().length() * size.max_element();
        if speed > most || !touches && drag.flow != Vec3::ZERO {
            space.bodies.still_seconds.set(row, [0.0]);
        }
    }
}
