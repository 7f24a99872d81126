//! Every tolerance of the physics, with its unit and its reason.

/// Solver sub-steps in a tick, for all but hard islands.
pub const SUB_STEPS: usize = 4;
/// The most that a hard island is given.
pub const MAX_SUB_STEPS: u32 = 128;

/// The solver's last pass looks one sub-step into the next tick.
pub const SOLVER_LEAD_TICKS: f32 = 1.0 + 1.0 / SUB_STEPS as f32;

/// How far semi-implicit Euler moves a body from rest, as a share of acceleration times the square of the tick.
pub const FALL_SHARE: f32 = (SUB_STEPS + 1) as f32 / (2 * SUB_STEPS) as f32;

/// In m/s². Loads are judged against what a body would weigh here, whatever the world's gravity.
pub const STANDARD_GRAVITY: f32 = 9.81;
/// The share of a load or an error that is remembered after a tick, so that an island's effort falls slowly.
pub const FADE_PER_TICK: f32 = 0.9;

/// Surfaces this close get contact points, which stop them from overlapping by the end of the tick.
pub const SPECULATIVE_METRES: f32 = 0.02;

/// How far two bodies may move against each other before their contact is found again. It is well inside the
/// speculative distance, so no point that was left out can have begun to overlap.
pub const REUSE_METRES: f32 = 0.005;

/// The same for small bodies, as a share of the thinner one's half thickness.
pub const REUSE_SHARE: f32 = 0.05;

/// The same where a hull may tip. Its contact has only one face's corners, and the next face may be all but level with that.
pub const TIP_METRES: f32 = 0.0005;

/// Bodies that stay this near to where a contact was found keep it, as long as they are slow. It is inside the
/// speculative distance too, and wide enough for the sway of a settling tower.
pub const QUIVER_METRES: f32 = 0.015;

/// The same for small bodies, as a share of the thinner one's half thickness.
pub const QUIVER_SHARE: f32 = 0.3;

/// A contact that moves faster is found again on every tick. Stale points lag behind a rocking body and feed its
/// motion, so they are kept to speeds at which it can fall asleep.
pub const REUSE_METRES_PER_SECOND: f32 = 0.04;

/// The same for jointed bodies. A limb that rocks at the speed above spins too fast to fall asleep.
pub const JOINTED_REUSE_METRES_PER_SECOND: f32 = 0.005;

/// Contact points closer together than this are one point.
pub const POINT_SPACING_METRES: f32 = 5e-4;

/// A separating axis must be this much better to displace an earlier one, so that rounding does not choose.
pub const AXIS_BIAS_METRES: f32 = 1e-4;

/// Pieces of ground that pass this close to a point count as passing through it, which bridges cracks.
pub const SEAM_METRES: f32 = 1e-3;
/// A body that has sunk no further than this is still on top of the ground, and slides over its seams.
pub const SUNK_METRES: f32 = 0.02;
/// A one-way platform is solid to contacts within the angle with this cosine of its direction: 60°.
pub const ONE_WAY_COSINE: f32 = 0.5;

/// Contacts are springs, of this frequency as a share of the sub-step rate: 45 Hz at 60 ticks a second. With softer
/// ones stacks sag and sway; with stiffer ones a tall pyramid rattles.
pub const CONTACT_CYCLES_PER_SUB_STEP: f32 = 0.1875;

/// Stiffer against a body that cannot give way, so that a load does not press bodies through the ground.
pub const STATIC_CONTACT_CYCLES_PER_SUB_STEP: f32 = 0.25;

/// Far beyond critical damping, so that overlap is removed with no bounce.
pub const CONTACT_DAMPING_RATIO: f32 = 7.0;

/// Such a contact sags by about this times its impulse, its bodies' inverse masses and the sub-step.
pub const CONTACT_SAG: f32 = 0.75;

/// Overlap moves a body no faster than this.
pub const PUSH_OUT_METRES_PER_SECOND: f32 = 3.0;
/// Bodies that are put into each other are moved apart to this share of the thinner one's half thickness, before the spring
/// has them.
pub const DEEP_SHARE: f32 = 0.03;
/// The share of a deep overlap that one tick takes away.
pub const DEEP_PUSH_OUT_SHARE: f32 = 0.5;

/// The least restitution of a foreseen contact. It does not bounce, but its impact is solved like a bounce: at its time, with
/// all its points together, and with no warm start to apply it twice.
pub const PLASTIC_RESTITUTION: f32 = 1e-6;

/// The share of a joint's error that one sub-step takes away...
pub const JOINT_CLOSING_SHARE: f32 = 0.3;
/// ...and of one that bears a great load, which would make a wedged limb tremble.
pub const TAUT_JOINT_CLOSING_SHARE: f32 = 0.5;
/// The share of its impulse that a joint lets go in each sweep that closes it. With much less, a long chain's
/// stretch grows with each bounce.
pub const JOINT_GIVE: f32 = 0.06;
/// A joint stretches by about this times its impulse, its bodies' inverse masses and the sub-step.
pub const JOINT_SAG: f32 = 0.6;
/// More than any real constraint needs, and little enough to be squared.
pub const MOST_IMPULSE: f32 = 1e15;
/// Some of the speed at which the iteration closes a torn joint stays in its bodies. So unless its load is great, it is
/// closed at this speed, and by this share of the tear in a second...
pub const JOINT_CLOSING_METRES_PER_SECOND: f32 = 1.5;
pub const JOINT_CLOSING_PER_SECOND: f32 = 10.0;
/// ...and by any solver no faster than this, in metres or radians a second.
pub const JOINT_CORRECTION_PER_SECOND: f32 = 30.0;

/// The speed cap of dynamic bodies.
pub const MAX_METRES_PER_SECOND: f32 = 1000.0;

/// The spin cap of bodies that tumble: faster, and the gyroscopic step would not keep their energy.
pub const MAX_TUMBLE_RADIANS_PER_SUB_STEP: f32 = 0.75;

/// The spin cap of spheres and cubes, which do not tumble. A marble rolls at this rate at 20 m/s.
pub const MAX_RADIANS_PER_SECOND: f32 = 2000.0;

/// A body is still while none of its points is faster than this.
pub const STILL_METRES_PER_SECOND: f32 = 0.05;

/// An island sleeps once all its bodies have been still for this long.
pub const STILL_SECONDS: f32 = 0.5;

/// The friction of a limb that is falling asleep slows it at this rate...
pub const SETTLING_RADIANS_PER_SECOND_SQUARED: f32 = 2.0;
/// ...unless its base is this many times as heavy, which makes it part of a machine.
pub const SETTLING_MASS_RATIO: f32 = 25.0;
/// Limbs that are wedged between their limits and the ground can twitch for ever. In an island that touches something,
/// they count as still once they have been slower than this...
pub const TWITCH_METRES_PER_SECOND: f32 = 0.15;
/// ...for this long.
pub const TWITCH_SECONDS: f32 = 4.0;
/// Islands are searched for on one tick in this many, which makes sleep cheap and a little late.
pub const TICKS_PER_SLEEP_CHECK: u32 = 4;

/// Room to move in a body's bounds before it must look for pairs again. More room means more idle pairs.
pub const BOUNDS_MARGIN_METRES: f32 = 0.04;

/// Bounds also stretch ahead by this many ticks of motion...
pub const BOUNDS_LEAD_TICKS: f32 = 3.0;

/// ...but by no more than this, since they keep their size when the body stops.
pub const BOUNDS_LEAD_METRES: f32 = 0.25;

/// A body that moves further than this in a tick, or than half its half thickness, is swept against static geometry.
pub const SWEEP_METRES: f32 = 0.04;

/// A body with this many contacts is in a heap, where it may go this share of its half thickness into another unswept.
pub const HEAP_CONTACTS: u32 = 3;
pub const JOSTLING_SHARE: f32 = 0.75;

/// A body that lands on a one-way platform is found no deeper than this, since a faster one is swept. Deeper, it is passing
/// through.
pub const LANDING_METRES: f32 = SWEEP_METRES - SPECULATIVE_METRES + 0.005;

/// A sweep lets a body sink this much deeper, so that sliding along a surface is not taken for hitting it.
pub const SWEEP_OVERLAP_METRES: f32 = 0.01;

/// One that foresees an impact lets it sink by this share of the thinner half thickness: if the pair is apart, and if it slides.
pub const APART_SINKING_SHARE: f32 = 0.002;
pub const SLIDING_SINKING_SHARE: f32 = 0.015;

/// Two bodies this close have begun to touch, as an event...
pub const TOUCH_METRES: f32 = 0.003;
/// ...and have not ceased to until they are this far apart, so that a resting contact does not flicker.
pub const PARTED_METRES: f32 = 0.01;
/// A character keeps this far from what it stands on or walks along, so that rounding never puts it inside.
pub const CHARACTER_SKIN_METRES: f32 = 0.002;

/// The least and greatest half extent or radius.
pub const SIZE_METRES: (f32, f32) = (1e-4, 1e5);

/// The least and greatest mass of a dynamic body.
pub const MASS_KILOGRAMS: (f32, f32) = (1e-9, 1e12);

/// What a dynamic body weighs when none of its colliders has mass: too little to matter to what it is jointed to.
pub const EMPTY_BODY_KILOGRAMS: f32 = 1e-6;

/// The greatest component of a force, torque or impulse, in its SI unit.
pub const MAX_LOAD: f32 = 1e12;
/// The least and greatest moment of inertia that may be given.
pub const MOMENT_KILOGRAM_SQUARE_METRES: (f32, f32) = (1e-18, 1e22);
