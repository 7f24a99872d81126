// Evenframe: deterministic physics that never allocates in a tick. For C99, C++11 and later.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// - Units are metres, seconds, kilograms and radians.
// - A call that can fail returns an efResult, and gives its values through its last arguments.
// - A pointer may be null only if its count is zero, or where its comment says so. One that is not null must lead to as
//   many elements as its count says. The library keeps none but a world's memory and its job system's.
// - A call that lists things fills your buffer, and gives the count of all that there are. If that is more than the
//   capacity, the buffer has the first of them and the result is EF_ERROR_TOO_SMALL.
// - Any number of threads may read one world at once, and different worlds may tick side by side.
// - No exception or longjmp may leave a callback.
//
// cbindgen makes this file. To renew it: EVENFRAME_BLESS=1 cargo test --workspace --test header

#ifndef EVENFRAME_H
#define EVENFRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The default of each number that may be left unset, and of all three parts of such a vector.
#define EF_UNSET (-1e30f)

// For the ids of bodies, colliders, joints and shapes.
#define EF_IS_NULL(id) ((id).world.value == 0)
#define EF_ID_EQUALS(a, b) \
    ((a).index == (b).index && (a).generation == (b).generation && (a).world.value == (b).world.value)

// A world's memory starts at a multiple of this.
#define EF_ALIGNMENT 64

// In place of a material's index, this leaves the triangle out.
#define EF_HOLE 255

// How a call went. With any but `EF_OK`, `efGetLastError` says why, and the call has changed no world, unless its code
// says so here.
enum efResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It did what was asked.
    EF_OK = 0,
    // A pointer is null. That is allowed only where its count is zero.
    EF_ERROR_NULL_POINTER = 1,
    // A pointer is not aligned for its type, or a world's memory to `EF_ALIGNMENT`.
    EF_ERROR_MISALIGNED = 2,
    // An id is null, or what it named is gone.
    EF_ERROR_STALE_ID = 3,
    // An id is of another world, or of another kind of thing.
    EF_ERROR_WRONG_ID = 4,
    // A definition did not start from its default function.
    EF_ERROR_UNINITIALISED = 5,
    // A value is out of range or not finite, or the call does not suit what it was made on.
    EF_ERROR_INVALID_ARGUMENT = 6,
    // One of the world's capacities is used up.
    EF_ERROR_FULL = 7,
    // Memory or a buffer is too short. Where the call gives a count or a size, that is what it needs.
    EF_ERROR_TOO_SMALL = 8,
    // A shape or some memory is in use.
    EF_ERROR_IN_USE = 9,
    // The bytes are no snapshot, or none that suits this world.
    EF_ERROR_BAD_SNAPSHOT = 10,
    // The bytes are no export or delta, or none that suits this world.
    EF_ERROR_BAD_EXPORT = 11,
    // Another call is changing the world.
    EF_ERROR_BUSY = 12,
    // The system refused memory or a thread, or this CPU lacks what was asked for.
    EF_ERROR_SYSTEM = 13,
    // The tick has run, but some pairs, contacts or events found no room, so bodies may pass through each other.
    EF_ERROR_DROPPED_WORK = 14,
    // A fault in the library, or a world's memory was overwritten. If the call was changing the world, that can now
    // only be destroyed.
    EF_ERROR_INTERNAL = 15,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efResult efResult;
#else
typedef int32_t efResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A SIMD back end. Every one gives the same bits.
enum efSimd
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The widest that this CPU has, which a world starts with.
    EF_SIMD_WIDEST = 0,
    EF_SIMD_SCALAR = 1,
    // SSE2 or NEON.
    EF_SIMD_PORTABLE = 2,
    EF_SIMD_AVX2 = 3,
    EF_SIMD_AVX512 = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efSimd efSimd;
#else
typedef int32_t efSimd;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a shape is.
enum efShapeKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Only for a body that has no colliders, or has ones that were given apart.
    EF_SHAPE_EMPTY = 0,
    EF_SHAPE_SPHERE = 1,
    EF_SHAPE_BOX = 2,
    EF_SHAPE_CAPSULE = 3,
    EF_SHAPE_CYLINDER = 4,
    EF_SHAPE_CONE = 5,
    EF_SHAPE_STORED = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efShapeKind efShapeKind;
#else
typedef int32_t efShapeKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What moves a body.
enum efBodyKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Nothing.
    EF_BODY_STATIC = 0,
    // You, by velocity or target. It pushes dynamic bodies, and passes through the other kinds.
    EF_BODY_KINEMATIC = 1,
    // Gravity, forces, contacts and joints.
    EF_BODY_DYNAMIC = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efBodyKind efBodyKind;
#else
typedef int32_t efBodyKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a joint leaves free. Its position is measured along that, and limits, springs and motors act on it.
enum efJointKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Every turn about the anchor. The position is the twist about the axis.
    EF_JOINT_BALL = 0,
    // The turn about the axis, in radians. It counts whole turns.
    EF_JOINT_HINGE = 1,
    // The slide along the axis.
    EF_JOINT_SLIDER = 2,
    // Nothing.
    EF_JOINT_FIXED = 3,
    // The position is the distance between two anchors. With no limits, spring or motor, it stays as it starts.
    EF_JOINT_DISTANCE = 4,
    // Whatever its six axes do.
    EF_JOINT_GENERAL = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efJointKind efJointKind;
#else
typedef int32_t efJointKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One of the six ways in which a general joint's frame on `b` can move against that on `a`.
enum efJointAxis
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    EF_AXIS_X = 0,
    EF_AXIS_Y = 1,
    EF_AXIS_Z = 2,
    EF_AXIS_ANGULAR_X = 3,
    EF_AXIS_ANGULAR_Y = 4,
    EF_AXIS_ANGULAR_Z = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efJointAxis efJointAxis;
#else
typedef int32_t efJointAxis;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether the handbrake holds a wheel.
enum efHandbrake
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    EF_HANDBRAKE_UNLESS_IT_STEERS = 0,
    EF_HANDBRAKE_ALWAYS = 1,
    EF_HANDBRAKE_NEVER = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efHandbrake efHandbrake;
#else
typedef int32_t efHandbrake;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which list of something that lasts: a contact, or a visit to a sensor. Each beginning has exactly one end, also when a
// body is destroyed, so an id in an end may be stale.
enum efEventList
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Those that began in the last tick.
    EF_BEGUN = 0,
    // Those that ended in it.
    EF_ENDED = 1,
    // All that have begun and not ended.
    EF_ONGOING = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum efEventList efEventList;
#else
typedef int32_t efEventList;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A direction, a velocity, a size, or a place in a body's own frame.
typedef struct efVec3 {
    float x;
    float y;
    float z;
} efVec3;

// A place in the world, within 10,000 km of its origin along each axis.
typedef struct efPos {
    double x;
    double y;
    double z;
} efPos;

// A rotation. The identity is {0, 0, 0, 1}. One that you give is normalised.
typedef struct efQuat {
    float x;
    float y;
    float z;
    float w;
} efQuat;

// How much of everything a world has room for. While they suffice, they change no result and no hash.
typedef struct efCapacities {
    // Of every kind, characters included.
    uint32_t bodies;
    // How many of those are sure to be plain static ones, which take a third of the room.
    uint32_t static_bodies;
    // Those of bodies that have several, or one away from their origin. A body's only shape needs none.
    uint32_t colliders;
    // Contact patches of up to four points.
    uint32_t contacts;
    // Pairs of colliders that are near each other, whether they touch or not.
    uint32_t pairs;
    uint32_t joints;
    uint32_t characters;
    uint32_t vehicles;
    // Over all vehicles.
    uint32_t wheels;
    // Pairs of bodies that were told to ignore each other.
    uint32_t ignored_pairs;
    // Of each kind, in one tick.
    uint32_t events;
    // Contacts and visits to sensors whose beginning was an event, and whose end is still to come.
    uint32_t touches;
    // Stored shapes.
    uint32_t shapes;
    // Over all stored shapes. `efGetHullBytes` and its like say what each takes.
    uint32_t shape_bytes;
} efCapacities;

// A task for your job system. It takes a share of a tick's work, and returns when the tick ends.
typedef void (*efTaskCallback)(void *task_context);

// Hands your job system one task, which is to call `task(task_context)`: on any thread and at any time, even inside this
// call. Return what `efFinishTaskCallback` is to be given, or null if there is nothing to finish.
typedef void *(*efEnqueueTaskCallback)(efTaskCallback task, void *task_context, void *user_context);

// Waits for a task, or cancels it, and frees what you hold for it. The tick's work is done by then.
typedef void (*efFinishTaskCallback)(void *user_task, void *user_context);

// The threads that tick a world. They change no result. All zeroes is the calling thread alone.
typedef struct efJobSystem {
    // Up to 64, the calling one included. They spin during a tick, so use no more than there are idle cores.
    uint32_t thread_count;
    // Called up to `thread_count - 1` times in each tick, on the thread that ticks. If it is null, the world starts
    // threads of its own.
    efEnqueueTaskCallback enqueue_task;
    // Called once for each task that was not null, before the tick returns. It may be null.
    efFinishTaskCallback finish_task;
    // Passed to both.
    void *user_context;
} efJobSystem;

// A world to create. Start from `efDefaultWorldDef`.
typedef struct efWorldDef {
    // The default is `efDefaultCapacities(1024)`.
    efCapacities capacities;
    // Ticks a second, from 1 to 10,000. The default is 60.
    float tick_rate;
    // The default is 9.81 m/s^2 along -y.
    efVec3 gravity;
    // Whether bodies at rest fall asleep, after which they cost nothing. The default is true.
    bool sleep;
    // The least speed at which a meeting is an impact event. The default is 1 m/s.
    float impact_speed;
    // The most work that a tick may add for hard islands, such as heavy things on light ones. The default is 100,000.
    uint32_t solver_budget;
    // Stored ids depend on it, so levels with different seeds refuse each other's.
    uint64_t seed;
    // The default is the calling thread alone.
    efJobSystem jobs;
    // Not for you to set.
    uint32_t internal_value;
} efWorldDef;

// Names a world. Like every id it is passed by value and checked on each use, and all zeroes is null.
typedef struct efWorldId {
    uint32_t value;
} efWorldId;

// A copy of a world's state, and of what its last tick did.
typedef struct efWorldState {
    // How many have run.
    uint64_t ticks;
    float tick_seconds;
    efVec3 gravity;
    uint32_t body_count;
    uint32_t awake_body_count;
    uint32_t joint_count;
    // Contact patches that the last tick solved.
    uint32_t solved_contacts;
    // What it spent of the `solver_budget`.
    uint32_t effort;
    // Whether an island got less than it needed, and so may sag or stretch.
    bool effort_ran_out;
    // Pairs, contacts, events and touches that found no room in it.
    uint64_t dropped;
    // What there is room for.
    efCapacities capacities;
    // The most of each that was ever needed at once. One above its capacity says how far to raise that.
    efCapacities high_water_marks;
} efWorldState;

// Names a body, and so also a character or a vehicle.
typedef struct efBodyId {
    // Below `efCapacities.bodies`, and no other living body's, to index arrays of your own. It is used again.
    uint32_t index;
    uint32_t generation;
    efWorldId world;
    uint32_t kind;
} efBodyId;

// Names a collider, whichever body it is on.
typedef struct efColliderId {
    // As a body's, but below the sum of `efCapacities.bodies` and `efCapacities.colliders`.
    uint32_t index;
    uint32_t generation;
    efWorldId world;
    uint32_t kind;
} efColliderId;

// Names a joint.
typedef struct efJointId {
    uint32_t index;
    uint32_t generation;
    efWorldId world;
    uint32_t kind;
} efJointId;

// Names a stored shape: a hull, a compound, a mesh or a height field.
typedef struct efShapeId {
    uint32_t index;
    uint32_t generation;
    efWorldId world;
    uint32_t kind;
} efShapeId;

// A shape about its origin, from `efMakeSphere` or its like. Sizes are from 0.1 mm to 100 km.
typedef struct efShape {
    efShapeKind kind;
    // Of a sphere, a capsule, a cylinder or a cone.
    float radius;
    // Of a cylinder or a cone, or of a capsule's straight part.
    float half_height;
    // Of a box.
    efVec3 half_extents;
    // Of a stored shape.
    efShapeId stored;
} efShape;

// One part of a compound, in the compound's frame, or the shape of a query, in the world's.
typedef struct efPlacedShape {
    // Any but a mesh or a height field.
    efShape shape;
    efPos position;
    efQuat rotation;
} efPlacedShape;

// The surface of some triangles, in place of their collider's.
typedef struct efMaterial {
    float friction;
    float restitution;
} efMaterial;

// Two-sided triangles, for a static or kinematic body. They need not be welded or closed. Start from `efDefaultMeshDef`.
typedef struct efMeshDef {
    const efVec3 *vertices;
    size_t vertex_count;
    // Three for each triangle.
    const uint32_t *indices;
    size_t triangle_count;
    // Up to 255. With none, every triangle has its collider's friction and restitution.
    const efMaterial *materials;
    size_t material_count;
    // For each triangle, an index into `materials` or `EF_HOLE`. If it is null, all have the first.
    const uint8_t *triangle_materials;
    // Not for you to set.
    uint32_t internal_value;
} efMeshDef;

// A two-sided grid that is centred on the origin, for a static or kinematic body. Start from `efDefaultHeightFieldDef`.
typedef struct efHeightFieldDef {
    // Row after row, from -z to +z. A row runs from -x to +x.
    const float *heights;
    // The heights in a row, from 2 to 65,535.
    size_t columns;
    // As many as that.
    size_t rows;
    // From one height to the next. The default is 1.
    float spacing_x;
    // The same from row to row.
    float spacing_z;
    // As a mesh's.
    const efMaterial *materials;
    size_t material_count;
    // As a mesh's. Each cell is two triangles, of which the one toward -x and -z is first.
    const uint8_t *triangle_materials;
    // Not for you to set.
    uint32_t internal_value;
} efHeightFieldDef;

// Some of the world's axes.
typedef struct efAxes {
    bool x;
    bool y;
    bool z;
} efAxes;

// A body to create, or to change one into. Its shape, surface and filter make one collider at its origin. Start from
// `efDefaultBodyDef` or `efBody_GetDef`.
typedef struct efBodyDef {
    // The default is `EF_BODY_STATIC`.
    efBodyKind kind;
    // The default is empty. A dynamic body cannot have a mesh or a height field.
    efShape shape;
    // Of its origin.
    efPos position;
    efQuat rotation;
    // Of the centre of mass.
    efVec3 velocity;
    // Radians a second about the world's axes.
    efVec3 spin;
    // Kilograms for each cubic metre. The default is 1.
    float density;
    // The default is 0.6. A pair uses the geometric mean.
    float friction;
    // From 0, the default, to 1. A pair uses the larger.
    float restitution;
    // The torque against rolling is at most this times the normal force times the radius. A pair uses the larger.
    float rolling_resistance;
    // The same against spinning on the spot. Unset, it is the rolling resistance.
    float spinning_resistance;
    // Unset, it is density times volume. The inertia is scaled to match.
    float mass;
    // In the body's frame. Unset, it is the shape's.
    efVec3 centre_of_mass;
    // The moments about the body's own axes, in kg m^2. Unset, they are the shape's.
    efVec3 inertia;
    // Speed falls by a factor of e in `1 / linear_damping` seconds. The default is 0.
    float linear_damping;
    // The same for spin.
    float angular_damping;
    // The default is 1.
    float gravity_scale;
    // Those along which a dynamic body does not move.
    efAxes locked_movement;
    // Those about which it does not turn.
    efAxes locked_turning;
    // A sensor stops nothing. It reports the bodies that enter and leave it, but for static ones and other sensors.
    bool sensor;
    // Whether its contacts, impacts, sleeping and waking are events. The default is false.
    bool events;
    // Bits. Two colliders meet when each one's layer shares a bit with the other's mask. The default is 1.
    uint32_t layer;
    // The default has every bit.
    uint32_t mask;
    // A direction in the body's frame. If it is set, the body is solid only to what lands on it from that side.
    efVec3 one_way;
    // How fast its surface runs, in its own frame, like a conveyor belt.
    efVec3 surface_velocity;
    // Not for you to set.
    uint32_t internal_value;
} efBodyDef;

// A shape at a place on a body. Its other fields are as those of an `efBodyDef`. Start from `efDefaultColliderDef` or
// `efCollider_GetDef`.
typedef struct efColliderDef {
    // It must be set.
    efShape shape;
    // In its body's frame.
    efVec3 position;
    // In its body's frame.
    efQuat rotation;
    // It may be 0.
    float density;
    float friction;
    float restitution;
    float rolling_resistance;
    float spinning_resistance;
    uint32_t layer;
    uint32_t mask;
    // A sensor has no mass, and does not see its own body.
    bool sensor;
    // Not for you to set.
    uint32_t internal_value;
} efColliderDef;

// A copy of a body's state.
typedef struct efBodyState {
    efBodyKind kind;
    // Of its origin.
    efPos position;
    efQuat rotation;
    // In the world.
    efPos centre_of_mass;
    // Of the centre of mass.
    efVec3 velocity;
    // Radians a second about the world's axes.
    efVec3 spin;
    // Infinite unless the body is dynamic.
    float mass;
    // Never true of a static body.
    bool asleep;
} efBodyState;

// A copy of a collider's state.
typedef struct efColliderState {
    // The body that it is on.
    efBodyId body;
    efShape shape;
    // In the world.
    efPos position;
    // In the world.
    efQuat rotation;
} efColliderState;

// A joint's anchor and three axes, in a body's own frame. The joint's axis is along x.
typedef struct efJointFrame {
    efVec3 position;
    efQuat rotation;
} efJointFrame;

// The least and the greatest position. With both unset there are none.
typedef struct efLimits {
    float lower;
    float upper;
} efLimits;

// Drives a joint at a speed. With both zero there is none.
typedef struct efMotor {
    // In radians or metres a second.
    float speed;
    // The most torque or force that it has.
    float max_force;
} efMotor;

// Pulls a joint toward a position, and is stable at any stiffness. With no stiffness, damping or rest there is none.
typedef struct efSpring {
    // Newtons for each metre, or newton metres for each radian.
    float stiffness;
    // The same, for each metre or radian a second.
    float damping;
    // The position at which it is slack. Unset, it is where the joint is.
    float rest;
} efSpring;

// What a general joint does along or about one axis. Start from `efDefaultAxisDef` or `efJoint_GetAxis`.
typedef struct efAxisDef {
    // A locked axis is held at zero, and has none of the rest. The default is true.
    bool locked;
    // Those of a turn are within half a turn of zero.
    efLimits limits;
    efMotor motor;
    efSpring spring;
    // Not for you to set.
    uint32_t internal_value;
} efAxisDef;

// Turns a ball joint or a hinge toward a rotation, like a muscle. Start from `efDefaultDriveDef`.
typedef struct efDriveDef {
    // The turn of `b` against `a` from where the joint's frames agree, about the axes of `a`.
    efQuat target;
    // How fast the target turns through the next tick, about the axes of `a`.
    efVec3 spin;
    // The frequency at which it would swing about the target with no damping. The default is 30.
    float hertz;
    // The default is 1, which gets there soonest with no overshoot.
    float damping_ratio;
    // The default is as good as no limit.
    float max_torque;
    // What the frequency is reckoned for, in kg m^2. Unset, it is that of the two bodies alone.
    float inertia;
    // Not for you to set.
    uint32_t internal_value;
} efDriveDef;

// A joint to create: by an anchor and an axis in the world, with the bodies where they are now, or by a frame on each
// body. Start from `efDefaultJointDef`.
typedef struct efJointDef {
    efJointKind kind;
    // Positions are those of `b` against `a`. To hold a body to the world, join it to any static body.
    efBodyId a;
    efBodyId b;
    // Where it holds them. Unset, it is the origin of `b`, or for a distance joint that of `a`.
    efPos anchor;
    // Where a distance joint holds `b`. Unset, it is the origin of `b`.
    efPos anchor_b;
    // Of a hinge or a slider, or of a ball's cone and twist. The default is y, and x for a general joint.
    efVec3 axis;
    // If you change either frame, leave the anchors and the axis alone: the joint pulls the frames together. A position
    // that is left unset is then the body's origin.
    efJointFrame frame_a;
    efJointFrame frame_b;
    // Those of a general joint, by `efJointAxis`. All are locked by default.
    efAxisDef axes[6];
    // The default is none, as it is of the next two.
    efLimits limits;
    efMotor motor;
    efSpring spring;
    // Null for none.
    const efDriveDef *drive;
    // How far a ball joint's axis may swing from that of `a`, in radians. Unset, it swings freely.
    float cone;
    // If it is set, the joint breaks when its mean force over a tick is greater.
    float breaking_force;
    // The same for its torque.
    float breaking_torque;
    // Whether its two bodies collide with each other. The default is false.
    bool collide;
    // Not for you to set.
    uint32_t internal_value;
} efJointDef;

// A copy of a joint's state.
typedef struct efJointState {
    efJointKind kind;
    efBodyId a;
    efBodyId b;
    // Where it holds `a` now.
    efPos anchor_a;
    // Where it holds `b` now.
    efPos anchor_b;
    // With these two the same joint can be made again.
    efJointFrame frame_a;
    efJointFrame frame_b;
    // As its kind defines it. It is zero for a general joint: see `efJoint_GetAxis`.
    float position;
    efLimits limits;
    efMotor motor;
    efSpring spring;
    bool has_drive;
    // The size of its mean force over its last tick.
    float force;
    // The same for its torque about the anchor.
    float torque;
} efJointState;

// An upright capsule that walks under gravity. Up is +y. Start from `efDefaultCharacterDef` or `efCharacter_GetDef`.
typedef struct efCharacterDef {
    // Of its feet.
    efPos position;
    // The default is 0.3.
    float radius;
    // From feet to crown: at least twice the radius. The default is 1.8.
    float height;
    // The highest step that it climbs, and that it stays on the ground going down. The default is 0.3.
    float step_height;
    // The steepest slope that it stands on and climbs, in radians. The default is 45 degrees.
    float max_slope;
    // What it weighs on a dynamic body. The default is 70.
    float mass;
    // The most that it pushes a dynamic body with. The default is 500 N.
    float push_force;
    // The default is 1.
    float gravity_scale;
    // As a body's.
    uint32_t layer;
    // As a body's.
    uint32_t mask;
    // Not for you to set.
    uint32_t internal_value;
} efCharacterDef;

// A copy of a character's state.
typedef struct efCharacterState {
    // Of its feet, which hover 2 mm above the ground.
    efPos position;
    // How it really moved in the last tick, platform included.
    efVec3 velocity;
    // The velocity that it tries to keep.
    efVec3 walk;
    // Its velocity apart from walking: that of its ground, or of its flight.
    efVec3 drift;
    // Whether it stands on something.
    bool grounded;
    // What it stands on, or null.
    efBodyId ground;
    // Zero in the air.
    efVec3 ground_normal;
    // How far its platform turned about y in the last tick, in radians.
    float turned;
    // A body that it walked into in the last tick, or null.
    efBodyId blocked_by;
    // A body that pinned it or came down on it in the last tick, or null.
    efBodyId crushed_by;
} efCharacterState;

// One wheel. It is cast at the ground, and is no body. Start from `efDefaultWheelDef`.
typedef struct efWheelDef {
    // Of its centre, in the body's frame, when the vehicle rests on level ground.
    efVec3 position;
    // The default is 0.35.
    float radius;
    // Unset, it is 0.6 of the radius.
    float width;
    bool steers;
    // Whether it has a share of the torque.
    bool driven;
    efHandbrake handbrake;
    // Unset, it is the vehicle's.
    float grip;
    // About its axle, in kg m^2. Unset, the wheels together make the vehicle 2% harder to speed up.
    float inertia;
    // Not for you to set.
    uint32_t internal_value;
} efWheelDef;

// The share of an engine's best torque that it has at a share of its most rpm.
typedef struct efCurvePoint {
    float rpm_share;
    float torque_share;
} efCurvePoint;

// An engine and its gearbox. Start from `efDefaultEngineDef`.
typedef struct efEngineDef {
    // At its best. The default is 200 N m.
    float torque;
    // From one to eight points, in order. It is level beyond its ends.
    const efCurvePoint *curve;
    size_t curve_count;
    // The default is 900.
    float idle_rpm;
    // The default is 6,500.
    float max_rpm;
    // Up to 18 ratios, each lower than the last. The default is five, from 3.2 to 0.8.
    const float *gears;
    size_t gear_count;
    // Its ratio. The default is 3.2.
    float reverse;
    // Multiplies every ratio. The default is 3.5.
    float final_drive;
    // How long a shift leaves the wheels with no torque. The default is 0.25.
    float shift_seconds;
    // Not for you to set.
    uint32_t internal_value;
} efEngineDef;

// A tyre's grip rises with its slip as far as a peak, and then falls.
typedef struct efSlipCurve {
    // The share by which the rim outruns or trails the ground at the peak. The default is 0.06.
    float peak_slip;
    // The same where it has ceased to fall. The default is 0.2.
    float sliding_slip;
    // The slip angle at the peak, in radians. The default is 3 degrees.
    float peak_angle;
    // The same where it has ceased to fall. The default is 20 degrees.
    float sliding_angle;
    // The share of the peak that is left there. The default is 5/6.
    float sliding_grip;
} efSlipCurve;

// The springs of a vehicle. Each is preloaded for its share of the body's weight.
typedef struct efSuspension {
    // How fast the body would bounce. Unset, it suits the wheels' size and the body's height.
    float hertz;
    // The default is 0.6.
    float damping_ratio;
    // How far a wheel can rise from rest. Unset, it is half its radius.
    float travel;
    // The stiffness of the bar between the wheels of an axle, as a share of their springs'. The default is 0.4.
    float anti_roll;
} efSuspension;

// Wheels for a dynamic body, whose forward is its +x and whose up is its +y. Start from `efDefaultVehicleDef`.
typedef struct efVehicleDef {
    // From 1 to 256.
    const efWheelDef *wheels;
    size_t wheel_count;
    // At the driven wheels together and at full throttle, if there is no engine. The default is 0.
    float torque;
    // Null for none.
    const efEngineDef *engine;
    // A tyre's peak friction is the geometric mean of this and the ground's friction. The default is 1.
    float grip;
    efSlipCurve tyres;
    efSuspension suspension;
    // At all the wheels together. Unset, a full brake just uses all the grip.
    float brake_torque;
    // The share of a driven wheel's torque that passes to the others when it outruns them. The default is 0.3.
    float limited_slip;
    // Whether the brake eases before a wheel locks. The default is true.
    bool anti_lock;
    // Whether the throttle eases before a wheel spins. The default is true.
    bool traction_control;
    // As a body's.
    float rolling_resistance;
    // Not for you to set.
    uint32_t internal_value;
} efVehicleDef;

// What the driver does. All zeroes is coasting.
typedef struct efControls {
    // From -1, which is backward, to 1.
    float throttle;
    // From 0 to 1.
    float brake;
    // Within 1.5 radians of zero. Positive turns left, toward -z.
    float steer;
    // From 0 to 1.
    float handbrake;
    // Whether you choose the engine's gear. If not, it shifts by itself, and a negative throttle chooses reverse.
    bool manual;
    // If you do: -1 is reverse, and 0 neutral. If not, it must be 0.
    int32_t gear;
} efControls;

// A copy of a vehicle's state.
typedef struct efVehicleState {
    // As they were last set.
    efControls controls;
    // Along its forward.
    float speed;
    // Of its engine, or zero if it has none.
    float rpm;
    // The same.
    int32_t gear;
} efVehicleState;

// A copy of a wheel's state, for drawing and sound.
typedef struct efWheelState {
    // Of its centre, in the body's frame.
    efVec3 position;
    // In the body's frame, steered and rolled. Its axle is along its own z.
    efQuat rotation;
    float radius;
    float width;
    // How fast it rolls forward, in radians a second.
    float spin;
    // How far it is above its place at rest.
    float compression;
    // The force that it presses on the ground with.
    float load;
    // The share by which its rim outruns the ground: -1 if it is locked, and up to 1 as it spins.
    float slip;
    // Between the way that it points and the way that it goes, in radians.
    float slip_angle;
    // What it stands on. In the air this is null, and all that follows is zero.
    efBodyId ground;
    efColliderId ground_collider;
    efPos ground_point;
    efVec3 ground_normal;
    float ground_friction;
    // The index of the triangle's material.
    uint8_t ground_material;
} efWheelState;

// Which colliders a query sees. Start from `efDefaultQueryFilter`.
typedef struct efQueryFilter {
    // It sees those whose layer shares a bit with this.
    uint32_t mask;
    // Up to 256 bodies to pass over, such as the one that asks.
    const efBodyId *except;
    size_t except_count;
    bool sensors;
    bool dynamic_bodies;
    // Characters are among these.
    bool kinematic_bodies;
    bool static_bodies;
    // Not for you to set.
    uint32_t internal_value;
} efQueryFilter;

// A ray. One that starts inside a solid hits it at distance zero.
typedef struct efRay {
    efPos origin;
    // It is normalised.
    efVec3 direction;
    // It may be infinite.
    float length;
} efRay;

// What a query found. Finding nothing is no error: all of this is then zero.
typedef struct efHit {
    bool found;
    efBodyId body;
    efColliderId collider;
    // Along a ray or a cast. For a closest point it is the gap, and negative for overlap.
    float distance;
    // On the body's surface.
    efPos point;
    // Out of the body, and of unit length.
    efVec3 normal;
    // The number of the triangle, or of the compound's part, as they were given.
    uint32_t part;
    // The index of the triangle's material.
    uint8_t material;
} efHit;

// Two colliders that touch.
typedef struct efContactEvent {
    efBodyId a;
    efBodyId b;
    efColliderId collider_a;
    efColliderId collider_b;
} efContactEvent;

// A collider in a sensor.
typedef struct efSensorEvent {
    // The sensor's body.
    efBodyId sensor;
    // The body in it.
    efBodyId body;
    efColliderId sensor_collider;
    efColliderId collider;
} efSensorEvent;

// Two colliders that met at the world's `impact_speed` or more.
typedef struct efImpactEvent {
    efBodyId a;
    efBodyId b;
    efColliderId collider_a;
    efColliderId collider_b;
    efPos point;
    // From `a` to `b`.
    efVec3 normal;
    // How fast they were closing along the normal.
    float speed;
    // Along the normal: all that stopped them, and all that threw them apart.
    float impulse;
} efImpactEvent;

// A body that fell asleep, or that woke or was destroyed while asleep.
typedef struct efSleepEvent {
    efBodyId body;
    bool asleep;
} efSleepEvent;

// A joint that was overloaded, and is gone.
typedef struct efBrokenJointEvent {
    // It is stale now.
    efJointId joint;
    efBodyId a;
    efBodyId b;
    // What it bore.
    float force;
    float torque;
} efBrokenJointEvent;

// Where a body is.
typedef struct efBodyTransform {
    efBodyId body;
    // Of its origin.
    efPos position;
    efQuat rotation;
} efBodyTransform;

// The first three rows of a 4 by 4 matrix, as a shader reads them. Each ends with one component of the translation.
typedef struct efMatrix {
    float rows[3][4];
} efMatrix;

// The sizes of buffer that a world needs. None of them need be aligned.
typedef struct efBufferSizes {
    // For a snapshot of it as it is now.
    size_t snapshot;
    // For any snapshot, and for the spare buffer of any import.
    size_t max_snapshot;
    // For any export or delta. Most are a small part of it.
    size_t max_export;
} efBufferSizes;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, in UTF-8: the cause, and the cure if there is one. It is never null, and
// stays as it is until another call fails on this thread.
const char *efGetLastError(void);

// An `efVec3`, in words that suit both C and C++.
efVec3 efMakeVec3(float x, float y, float z);

// The same for an `efPos`.
efPos efMakePos(double x, double y, double z);

// A turn about an axis of any length, with the same bits on every system, which `sinf` does not promise. An axis of no
// length makes one that every call refuses.
efQuat efMakeQuat(efVec3 axis, float radians);

// Two programs give the same bits, and take each other's exports, only if this is the same in both.
uint32_t efGetSimulationRevision(void);

// Room for this many bodies in a dense heap, and as many colliders, joints and ignored pairs. It also has up to 64
// characters and 16 vehicles of four wheels, and 1 MiB for 256 stored shapes.
efCapacities efDefaultCapacities(uint32_t bodies);

// The defaults.
efWorldDef efDefaultWorldDef(void);

// The size of the memory that a world with these capacities needs.
efResult efGetWorldBytes(const efCapacities *capacities, size_t *size);

// The first multiple of `EF_ALIGNMENT` from `block` on, for a block that has that many bytes to spare. Null gives null.
void *efAlignMemory(void *block);

// Starts an empty world in your memory, which is the world's until you destroy or grow it. Up to 1,024 may be open.
efResult efCreateWorld(const efWorldDef *def, void *memory, size_t size, efWorldId *world);

// Opens a world whose memory this build of the library filled: a destroyed one, or a copy of one, at any address. The
// bytes are trusted. It has a new id, and ticks on the calling thread alone.
efResult efResumeWorld(void *memory, size_t size, efWorldId *world);

// Makes all of a world's ids stale, stops any threads of its own, and leaves its memory to you, as it is.
efResult efDestroyWorld(efWorldId world);

// Moves a world into other memory, with capacities that are each at least as large, and leaves the old to you. Its ids
// stay good, and it goes on bit for bit. Its snapshots stay good only if all that grew is pairs, contacts, events and
// touches.
efResult efWorld_Grow(efWorldId world, const efCapacities *capacities, void *memory, size_t size);

// Advances a world by one tick. It allocates nothing.
efResult efWorld_Tick(efWorldId world);

// Reads a world's state.
efResult efWorld_GetState(efWorldId world, efWorldState *state);

// A hash of all its state. It is the one that Rust gives, on any CPU and with any threads and capacities.
efResult efWorld_GetHash(efWorldId world, uint64_t *hash);

// Changes gravity, which wakes every body.
efResult efWorld_SetGravity(efWorldId world, efVec3 gravity);

// Changes the threads that tick a world.
efResult efWorld_SetJobSystem(efWorldId world, const efJobSystem *jobs);

// Changes the back end that its ticks and queries run on.
efResult efWorld_SetSimd(efWorldId world, efSimd simd);

// Whether the id names an open world.
bool efWorld_IsValid(efWorldId world);

// Whether the id names a living body. It is false while another call is changing the world.
bool efBody_IsValid(efBodyId body);

// The same for a collider.
bool efCollider_IsValid(efColliderId collider);

// The same for a joint.
bool efJoint_IsValid(efJointId joint);

// An id without its world, to send or to keep. It is the same in every world that has the same state, and 0 for null.
uint64_t efStoreBodyId(efBodyId body);

// The id that a stored one has in this world. It is checked when it is used.
efBodyId efLoadBodyId(efWorldId world, uint64_t stored);

// As `efStoreBodyId`.
uint64_t efStoreColliderId(efColliderId collider);

// As `efLoadBodyId`.
efColliderId efLoadColliderId(efWorldId world, uint64_t stored);

// As `efStoreBodyId`.
uint64_t efStoreJointId(efJointId joint);

// As `efLoadBodyId`.
efJointId efLoadJointId(efWorldId world, uint64_t stored);

// As `efStoreBodyId`. It is the same in every world that stored the same shapes in the same order.
uint64_t efStoreShapeId(efShapeId shape);

// As `efLoadBodyId`.
efShapeId efLoadShapeId(efWorldId world, uint64_t stored);

// A ball.
efShape efMakeSphere(float radius);

// A box, from its half extents.
efShape efMakeBox(float half_x, float half_y, float half_z);

// A capsule along y. The height is that of its straight part, and may be zero.
efShape efMakeCapsule(float radius, float half_height);

// A cylinder along y.
efShape efMakeCylinder(float radius, float half_height);

// A cone along y, with its tip up. Its origin is half way from the base to the tip.
efShape efMakeCone(float radius, float half_height);

// A hull, a compound, a mesh or a height field.
efShape efMakeStoredShape(efShapeId stored);

// A shape at a place, not turned.
efPlacedShape efPlaceShape(efShape shape, efPos position);

// With no triangles.
efMeshDef efDefaultMeshDef(void);

// With no heights.
efHeightFieldDef efDefaultHeightFieldDef(void);

// Stores the convex hull of some points, which must not be all in one plane. Any number of colliders may share it.
//
// A stored shape is copied into the world. It is content and not state: snapshots and exports leave it out, so never
// create or destroy one in rules that may be rolled back.
efResult efCreateHull(efWorldId world, const efVec3 *points, size_t count, efShapeId *shape);

// Stores primitives, hulls and other compounds as one rigid shape. With more than 256 parts it allocates, until it returns.
efResult efCreateCompound(efWorldId world,
                          const efPlacedShape *parts,
                          size_t count,
                          efShapeId *shape);

// Stores a mesh.
efResult efCreateMesh(efWorldId world, const efMeshDef *def, efShapeId *shape);

// Stores a height field.
efResult efCreateHeightField(efWorldId world, const efHeightFieldDef *def, efShapeId *shape);

// Frees a stored shape that no collider or compound has.
efResult efDestroyShape(efShapeId shape);

// The most of `efCapacities.shape_bytes` that the hull of this many points takes.
uint32_t efGetHullBytes(uint32_t points);

// The same for a compound, counting the parts of the compounds in it.
uint32_t efGetCompoundBytes(uint32_t parts);

// The same for a mesh.
uint32_t efGetMeshBytes(uint32_t triangles);

// The same for a height field.
uint32_t efGetHeightFieldBytes(uint32_t columns, uint32_t rows);

// A static body at the origin, with no shape.
efBodyDef efDefaultBodyDef(void);

// Adds a body.
efResult efCreateBody(efWorldId world, const efBodyDef *def, efBodyId *body);

// Adds a body with up to 256 colliders, after that of its own shape if it has one. Its velocity is that of the centre of
// mass of them all.
efResult efCreateBodyWithColliders(efWorldId world,
                                   const efBodyDef *def,
                                   const efColliderDef *colliders,
                                   size_t count,
                                   efBodyId *body);

// Removes a body or a character, with its colliders, joints and wheels, and wakes whatever rested on it.
efResult efDestroyBody(efBodyId body);

// Reads a body's state.
efResult efBody_GetState(efBodyId body, efBodyState *state);

// All that there is to say of a body as it is now. Its shape is empty if its colliders were given apart.
efResult efBody_GetDef(efBodyId body, efBodyDef *def);

// Changes anything about a body, and wakes it. Start from `efBody_GetDef`. Its id and its joints stay. A new shape replaces
// all its colliders, and a new density, surface or filter goes to each of them.
efResult efBody_SetDef(efBodyId body,
                       const efBodyDef *def);

// Changes what moves a body. It keeps its velocity, unless it becomes static.
efResult efBody_SetKind(efBodyId body, efBodyKind kind);

// Puts a body somewhere else at once, with no sweep. It keeps its velocity. A character's origin is the middle of its
// capsule, not its feet.
efResult efBody_Teleport(efBodyId body, efPos position, efQuat rotation);

// Moves a kinematic body to a pose over the next tick, pushing and carrying what it touches. There it stops.
efResult efBody_MoveTo(efBodyId body, efPos position, efQuat rotation);

// Sets the velocity and spin of a dynamic or kinematic body.
efResult efBody_SetVelocity(efBodyId body, efVec3 velocity, efVec3 spin);

// Adds a force through a dynamic body's centre of mass, and a torque, for the whole of the next tick.
efResult efBody_ApplyForce(efBodyId body, efVec3 force, efVec3 torque);

// Adds a force at a point in the world, for the whole of the next tick.
efResult efBody_ApplyForceAt(efBodyId body, efVec3 force, efPos point);

// Changes a dynamic body's momentum and angular momentum now.
efResult efBody_ApplyImpulse(efBodyId body, efVec3 impulse, efVec3 angular);

// Strikes it at a point in the world, now.
efResult efBody_ApplyImpulseAt(efBodyId body, efVec3 impulse, efPos point);

// Wakes a body and its island.
efResult efBody_Wake(efBodyId body);

// Stops two bodies from colliding and from sensing each other, or lets them again.
efResult efBody_SetIgnored(efBodyId body, efBodyId other, bool ignored);

// At its body's origin, with no shape.
efColliderDef efDefaultColliderDef(void);

// Adds a collider to a body. Like every change to one, it wakes the body, whose mass and inertia follow unless you set them.
efResult efCreateCollider(efBodyId body,
                          const efColliderDef *def,
                          efColliderId *collider);

// Removes a collider. Its body stays.
efResult efDestroyCollider(efColliderId collider);

// Makes a new dynamic body of a collider, which keeps its id, its place and its motion.
efResult efCollider_Detach(efColliderId collider, efBodyId *body);

// Reads a collider's state.
efResult efCollider_GetState(efColliderId collider, efColliderState *state);

// All that there is to say of a collider, in its body's frame.
efResult efCollider_GetDef(efColliderId collider, efColliderDef *def);

// Changes anything about a collider. Start from `efCollider_GetDef`.
efResult efCollider_SetDef(efColliderId collider, const efColliderDef *def);

// Lists a body's colliders, oldest first.
efResult efBody_GetColliders(efBodyId body, efColliderId *colliders, size_t capacity, size_t *count);

// A joint whose bodies are still to be named.
efJointDef efDefaultJointDef(efJointKind kind);

// A locked axis.
efAxisDef efDefaultAxisDef(void);

// A drive toward where the joint's frames agree.
efDriveDef efDefaultDriveDef(void);

// Joins two bodies. Like every change to a joint, it wakes them.
efResult efCreateJoint(efWorldId world, const efJointDef *def, efJointId *joint);

// Removes a joint.
efResult efDestroyJoint(efJointId joint);

// Reads a joint's state.
efResult efJoint_GetState(efJointId joint, efJointState *state);

// Gives a joint limits. `EF_UNSET` for both takes them away.
efResult efJoint_SetLimits(efJointId joint, float lower, float upper);

// Gives a joint a motor. Zero for both takes it away.
efResult efJoint_SetMotor(efJointId joint, float speed, float max_force);

// Gives a joint a spring, as `efSpring` describes. Zero for all takes it away. A stiff one whose rest is moved is a servo.
efResult efJoint_SetSpring(efJointId joint,
                           float stiffness,
                           float damping,
                           float rest);

// Gives a ball joint or a hinge a drive.
efResult efJoint_SetDrive(efJointId joint, const efDriveDef *def);

// Takes its drive away.
efResult efJoint_ClearDrive(efJointId joint);

// Reads what a general joint does on one axis, and where it is on that, in metres or radians.
efResult efJoint_GetAxis(efJointId joint, efJointAxis axis, efAxisDef *def, float *position);

// Changes one axis of a general joint.
efResult efJoint_SetAxis(efJointId joint, efJointAxis axis, const efAxisDef *def);

// Lists every joint.
efResult efWorld_GetJoints(efWorldId world, efJointId *joints, size_t capacity, size_t *count);

// A person, with their feet at the origin.
efCharacterDef efDefaultCharacterDef(void);

// Adds a character. It is a kinematic body too: queries and sensors see it, and `efDestroyBody` removes it.
efResult efCreateCharacter(efWorldId world, const efCharacterDef *def, efBodyId *character);

// Reads a character's state.
efResult efCharacter_GetState(efBodyId character, efCharacterState *state);

// A character's definition, with its feet where they are now.
efResult efCharacter_GetDef(efBodyId character, efCharacterDef *def);

// Changes a character, to crouch for one. If its feet are put somewhere else, it starts there at rest.
efResult efCharacter_SetDef(efBodyId character, const efCharacterDef *def);

// Sets the velocity that a character tries to keep, on the ground and in the air. Its y is ignored.
efResult efCharacter_Walk(efBodyId character, efVec3 velocity);

// Launches a character with this velocity, beside its ground's. It works in the air too, so read `grounded` first.
efResult efCharacter_Jump(efBodyId character, efVec3 velocity);

// A car's wheel at the body's origin, which only rolls and brakes.
efWheelDef efDefaultWheelDef(void);

// The engine of a family car.
efEngineDef efDefaultEngineDef(void);

// With no wheels and no torque.
efVehicleDef efDefaultVehicleDef(void);

// Gives a dynamic body wheels, in place of any that it has. The body's id names the vehicle.
efResult efCreateVehicle(efBodyId body, const efVehicleDef *def);

// Takes a body's wheels away. The body stays.
efResult efDestroyVehicle(efBodyId vehicle);

// Sets the controls, which stay so until they are set again.
efResult efVehicle_Drive(efBodyId vehicle, const efControls *controls);

// Reads a vehicle's state.
efResult efVehicle_GetState(efBodyId vehicle, efVehicleState *state);

// Lists a vehicle's wheels, in the order that they were given.
efResult efVehicle_GetWheels(efBodyId vehicle, efWheelState *wheels, size_t capacity, size_t *count);

// Every collider but the sensors.
efQueryFilter efDefaultQueryFilter(void);

// An `efRay`.
efRay efMakeRay(efPos origin, efVec3 direction, float length);

// The first collider that a ray hits. Like every query, it sees a body as soon as that is created or moved.
efResult efWorld_CastRay(efWorldId world,
                         efRay ray,
                         const efQueryFilter *filter,
                         efHit *hit);

// The first hit of each of `count` rays, at the same place in `hits`. If any ray is refused, none is cast.
efResult efWorld_CastRays(efWorldId world,
                          const efRay *rays,
                          size_t count,
                          const efQueryFilter *filter,
                          efHit *hits);

// Lists the first hit on every collider along a ray, nearest first.
efResult efWorld_CastRayThrough(efWorldId world,
                                efRay ray,
                                const efQueryFilter *filter,
                                efHit *hits,
                                size_t capacity,
                                size_t *count);

// The first collider that a shape hits as it moves by up to `length` along `direction`, without turning. One that starts
// out touching hits at distance zero.
efResult efWorld_CastShape(efWorldId world,
                           const efPlacedShape *shape,
                           efVec3 direction,
                           float length,
                           const efQueryFilter *filter,
                           efHit *hit);

// Lists the bodies that a shape overlaps, each once. Where they do not fit, the count may be more than is needed.
efResult efWorld_OverlapBodies(efWorldId world,
                               const efPlacedShape *shape,
                               const efQueryFilter *filter,
                               efBodyId *bodies,
                               size_t capacity,
                               size_t *count);

// Lists the colliders that a shape overlaps.
efResult efWorld_OverlapColliders(efWorldId world,
                                  const efPlacedShape *shape,
                                  const efQueryFilter *filter,
                                  efColliderId *colliders,
                                  size_t capacity,
                                  size_t *count);

// The collider that is closest to a shape, if any is `within` that many metres, or that overlaps it most deeply.
efResult efWorld_FindClosest(efWorldId world,
                             const efPlacedShape *shape,
                             float within,
                             const efQueryFilter *filter,
                             efHit *hit);

// The same for a point.
efResult efWorld_FindClosestPoint(efWorldId world,
                                  efPos point,
                                  float within,
                                  const efQueryFilter *filter,
                                  efHit *hit);

// Lists contacts of the bodies that ask for `events`. Like all events they are state, so a restored world has the same.
efResult efWorld_GetContactEvents(efWorldId world,
                                  efEventList list,
                                  efContactEvent *events,
                                  size_t capacity,
                                  size_t *count);

// Lists visits to sensors. A body that crosses one within a tick begins its visit, and ends it in the next.
efResult efWorld_GetSensorEvents(efWorldId world,
                                 efEventList list,
                                 efSensorEvent *events,
                                 size_t capacity,
                                 size_t *count);

// Lists the last tick's impacts, of the bodies that ask for `events`.
efResult efWorld_GetImpactEvents(efWorldId world, efImpactEvent *events, size_t capacity, size_t *count);

// Lets the impact at this place in that list break through: its bodies get back all but `spent` of its impulse. Then
// destroy or detach the collider that was hit, or they will meet again.
efResult efWorld_BreakThrough(efWorldId world, size_t impact, float spent);

// Lists those of the bodies that ask for `events` that woke in the last tick, and then those that fell asleep.
efResult efWorld_GetSleepEvents(efWorldId world, efSleepEvent *events, size_t capacity, size_t *count);

// Lists the joints that broke in the last tick.
efResult efWorld_GetBrokenJointEvents(efWorldId world,
                                      efBrokenJointEvent *events,
                                      size_t capacity,
                                      size_t *count);

// Lists every body. The first `efWorldState.awake_body_count` are the awake ones, and the order changes from tick to tick.
efResult efWorld_GetTransforms(efWorldId world,
                               efBodyTransform *transforms,
                               size_t capacity,
                               size_t *count);

// Where to draw each of `count` bodies, `fraction` of the way through the last tick, at the same place in `matrices`. They
// are measured from `origin`, which may be the camera's place in a large world. Rules must not read them.
efResult efWorld_GetMatrices(efWorldId world,
                             const efBodyId *bodies,
                             size_t count,
                             float fraction,
                             efPos origin,
                             efMatrix *matrices);

// Reads the sizes.
efResult efWorld_GetBufferSizes(efWorldId world, efBufferSizes *sizes);

// Copies a world's state to a buffer, for rollback, and gives the size of that snapshot. It is no file format.
efResult efWorld_Save(efWorldId world, void *buffer, size_t capacity, size_t *size);

// Returns to a snapshot of this world, or of one with the same capacities and stored shapes, and goes on bit for bit. Ids
// are good or stale as they were then. Accidental damage is refused, but take bytes from strangers only as exports.
efResult efWorld_Restore(efWorldId world,
                         const void *snapshot,
                         size_t size);

// Packs a world's state into a buffer, and gives the size of that export. Any world of the same revision, in C or in Rust,
// can import it if it has the same stored shapes and enough room.
efResult efWorld_Export(efWorldId world,
                        void *buffer,
                        size_t capacity,
                        size_t *size);

// The same, but only what differs from `base`: a whole export that the other side holds too.
efResult efWorld_ExportDelta(efWorldId world,
                             const void *base,
                             size_t base_size,
                             void *buffer,
                             size_t capacity,
                             size_t *size);

// Takes on the state in an export, which may come from anyone: it is checked whole. A refusal leaves the world as it was,
// for which `spare` must have room for a snapshot.
efResult efWorld_Import(efWorldId world,
                        const void *exported,
                        size_t size,
                        void *spare,
                        size_t spare_size);

// The same for a delta, with the export that it was made against. The world may be in any state.
efResult efWorld_ImportDelta(efWorldId world,
                             const void *base,
                             size_t base_size,
                             const void *delta,
                             size_t delta_size,
                             void *spare,
                             size_t spare_size);

// Makes the whole export that a delta stands for, byte for byte, to keep as the base of the next.
efResult efApplyDelta(const void *base,
                      size_t base_size,
                      const void *delta,
                      size_t delta_size,
                      void *buffer,
                      size_t capacity,
                      size_t *size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* EVENFRAME_H */
