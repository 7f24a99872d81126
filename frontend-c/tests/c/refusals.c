// Each kind of bad input gets its code and a message that names it, and changes nothing.
#include "checks.h"

static const efVec3 ZERO = {0, 0, 0};

// One of each thing, in a world of its own.
typedef struct Things {
    Fixture fixture;
    efWorldId world;
    efBodyId floor_body, car, player;
    efColliderId collider;
    efJointId joint;
    efShapeId hull;
} Things;

static const efVec3 CORNERS[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static Things open_things(void) {
    Things it;
    it.fixture = open_floor(&it.floor_body);
    it.world = it.fixture.world;
    it.car = add_body(it.world, dynamic_at(efMakeBox(2, 0.3f, 0.9f), 0, 0.65, 0));
    efWheelDef wheels[4];
    efVehicleDef vehicle = vehicle_with(wheels);
    OK(efCreateVehicle(it.car, &vehicle));
    efCharacterDef character = efDefaultCharacterDef();
    character.position.x = 9;
    OK(efCreateCharacter(it.world, &character, &it.player));
    efJointDef joint = joint_between(EF_JOINT_GENERAL, it.floor_body, it.car, efMakePos(0, 0, 0));
    OK(efCreateJoint(it.world, &joint, &it.joint));
    size_t count;
    OK(efBody_GetColliders(it.car, &it.collider, 1, &count));
    OK(efCreateHull(it.world, CORNERS, 4, &it.hull));
    run(it.world, 2);
    return it;
}

// Each pointer is a call's only bad one when `*countdown` reaches it.
static void *spoil(int *countdown, void *good, void *bad) {
    return (*countdown)-- == 0 ? bad : good;
}

#define P(type, good) ((type *)spoil(&countdown, good, bad))
#define EACH_POINTER(call)                                                                                             \
    for (int nth = 0, countdown = -1; countdown < 0; nth++) {                                                          \
        OK(efWorld_Save(it->world, saved, sizeof saved, &saved_size));                                                 \
        countdown = nth;                                                                                               \
        efResult result = call;                                                                                        \
        if (countdown < 0) {                                                                                           \
            check_result(result, code, words, #call, __FILE__, __LINE__);                                              \
        } else {                                                                                                       \
            OK(efWorld_Restore(it->world, saved, saved_size));                                                         \
        }                                                                                                              \
    }

static void bad_pointers(const Things *it, void *bad, efResult code, const char *words) {
    static char saved[1 << 16];
    static uint64_t room[1 << 13];
    void *out = room;
    size_t saved_size, count;
    uint64_t before = hash_of(it->world);
    efWorldDef world = efDefaultWorldDef();
    efBodyDef body = dynamic_at(efMakeSphere(1), 0, 9, 0);
    efColliderDef collider = efDefaultColliderDef();
    collider.shape = body.shape;
    efJointDef joint = joint_between(EF_JOINT_BALL, it->floor_body, it->car, body.position);
    efCharacterDef character = efDefaultCharacterDef();
    efQueryFilter filter = efDefaultQueryFilter();
    efPlacedShape placed = efPlaceShape(body.shape, body.position);
    efRay ray = efMakeRay(body.position, efMakeVec3(0, -1, 0), 99);
    efVec3 corners[4];
    memcpy(corners, CORNERS, sizeof corners);
    efBodyId car = it->car;
    efWorldId id = it->world;

    EACH_POINTER(efGetWorldBytes(P(efCapacities, &world.capacities), P(size_t, out)))
    EACH_POINTER(efCreateWorld(P(efWorldDef, &world), NULL, 0, P(efWorldId, out)))
    EACH_POINTER(efResumeWorld(NULL, 0, P(efWorldId, out)))
    EACH_POINTER(efWorld_Grow(id, P(efCapacities, &world.capacities), NULL, 0))
    EACH_POINTER(efWorld_GetState(id, P(efWorldState, out)))
    EACH_POINTER(efWorld_GetHash(id, P(uint64_t, out)))
    EACH_POINTER(efWorld_SetJobSystem(id, P(efJobSystem, &world.jobs)))
    EACH_POINTER(efCreateHull(id, P(efVec3, corners), 4, P(efShapeId, out)))
    EACH_POINTER(efCreateCompound(id, P(efPlacedShape, &placed), 1, P(efShapeId, out)))
    EACH_POINTER(efCreateMesh(id, P(efMeshDef, out), (efShapeId *)out))
    EACH_POINTER(efCreateHeightField(id, P(efHeightFieldDef, out), (efShapeId *)out))
    EACH_POINTER(efCreateBody(id, P(efBodyDef, &body), P(efBodyId, out)))
    EACH_POINTER(efCreateBodyWithColliders(id, P(efBodyDef, &body), P(efColliderDef, &collider), 1, P(efBodyId, out)))
    EACH_POINTER(efBody_GetState(car, P(efBodyState, out)))
    EACH_POINTER(efBody_GetDef(car, P(efBodyDef, out)))
    EACH_POINTER(efBody_SetDef(car, P(efBodyDef, &body)))
    EACH_POINTER(efBody_GetColliders(car, P(efColliderId, out), 9, P(size_t, &count)))
    EACH_POINTER(efCreateCollider(car, P(efColliderDef, &collider), P(efColliderId, out)))
    EACH_POINTER(efCollider_Detach(it->collider, P(efBodyId, out)))
    EACH_POINTER(efCollider_GetState(it->collider, P(efColliderState, out)))
    EACH_POINTER(efCollider_GetDef(it->collider, P(efColliderDef, out)))
    EACH_POINTER(efCollider_SetDef(it->collider, P(efColliderDef, &collider)))
    EACH_POINTER(efCreateJoint(id, P(efJointDef, &joint), P(efJointId, out)))
    EACH_POINTER(efJoint_GetState(it->joint, P(efJointState, out)))
    EACH_POINTER(efJoint_SetDrive(it->joint, P(efDriveDef, out)))
    EACH_POINTER(efJoint_GetAxis(it->joint, EF_AXIS_X, P(efAxisDef, out), P(float, &count)))
    EACH_POINTER(efJoint_SetAxis(it->joint, EF_AXIS_X, P(efAxisDef, &joint.axes[0])))
    EACH_POINTER(efWorld_GetJoints(id, P(efJointId, out), 9, P(size_t, &count)))
    EACH_POINTER(efCreateCharacter(id, P(efCharacterDef, &character), P(efBodyId, out)))
    EACH_POINTER(efCharacter_GetState(it->player, P(efCharacterState, out)))
    EACH_POINTER(efCharacter_GetDef(it->player, P(efCharacterDef, out)))
    EACH_POINTER(efCharacter_SetDef(it->player, P(efCharacterDef, &character)))
    EACH_POINTER(efCreateVehicle(car, P(efVehicleDef, out)))
    EACH_POINTER(efVehicle_Drive(car, P(efControls, out)))
    EACH_POINTER(efVehicle_GetState(car, P(efVehicleState, out)))
    EACH_POINTER(efVehicle_GetWheels(car, P(efWheelState, out), 9, P(size_t, &count)))
#define FILTER P(efQueryFilter, &filter)
#define PLACED P(efPlacedShape, &placed)
    EACH_POINTER(efWorld_CastRay(id, ray, FILTER, P(efHit, out)))
    EACH_POINTER(efWorld_CastRays(id, P(efRay, &ray), 1, FILTER, P(efHit, out)))
    EACH_POINTER(efWorld_CastRayThrough(id, ray, FILTER, P(efHit, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_CastShape(id, PLACED, ray.direction, 9, FILTER, P(efHit, out)))
    EACH_POINTER(efWorld_OverlapBodies(id, PLACED, FILTER, P(efBodyId, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_OverlapColliders(id, PLACED, FILTER, P(efColliderId, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_FindClosest(id, PLACED, 9, FILTER, P(efHit, out)))
    EACH_POINTER(efWorld_FindClosestPoint(id, ray.origin, 9, FILTER, P(efHit, out)))
    EACH_POINTER(efWorld_GetContactEvents(id, EF_BEGUN, P(efContactEvent, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_GetSensorEvents(id, EF_BEGUN, P(efSensorEvent, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_GetImpactEvents(id, P(efImpactEvent, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_GetSleepEvents(id, P(efSleepEvent, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_GetBrokenJointEvents(id, P(efBrokenJointEvent, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_GetTransforms(id, P(efBodyTransform, out), 9, P(size_t, &count)))
    EACH_POINTER(efWorld_GetMatrices(id, P(efBodyId, &car), 1, 1, efMakePos(0, 0, 0), P(efMatrix, out)))
    EACH_POINTER(efWorld_GetBufferSizes(id, P(efBufferSizes, out)))
    // Bytes need no alignment.
    if (bad == NULL) {
        EACH_POINTER(efWorld_Save(id, P(void, out), 9, P(size_t, &count)))
        EACH_POINTER(efWorld_Restore(id, P(void, out), 9))
        EACH_POINTER(efWorld_Export(id, P(void, out), 9, P(size_t, &count)))
        EACH_POINTER(efWorld_ExportDelta(id, P(void, &ray), 9, P(void, out), 9, P(size_t, &count)))
        EACH_POINTER(efWorld_Import(id, P(void, &ray), 9, P(void, out), 9))
        EACH_POINTER(efWorld_ImportDelta(id, P(void, &ray), 9, P(void, &body), 9, P(void, out), 9))
        EACH_POINTER(efApplyDelta(P(void, &ray), 9, P(void, &body), 9, P(void, out), 9, P(size_t, &count)))
    }
    CHECK(hash_of(id) == before);
}

// Two worlds that are alike have the same handles in the core, so only an id's world tells them apart.
static void bad_ids(const Things *it) {
    Things twin = open_things();
    CHECK(efStoreBodyId(twin.car) == efStoreBodyId(it->car) && !EF_ID_EQUALS(twin.car, it->car));
    efBodyId body, null_body = efLoadBodyId(it->world, 0);
    efJointId joint;
    efHit hit;
    efMatrix matrix;
    efJointDef def = joint_between(EF_JOINT_BALL, it->floor_body, twin.car, efMakePos(0, 0, 0));
    REFUSED(efCreateJoint(it->world, &def, &joint), EF_ERROR_WRONG_ID, "another world");
    REFUSED(efBody_SetIgnored(it->car, twin.player, true), EF_ERROR_WRONG_ID, "another world");
    REFUSED(efWorld_GetMatrices(it->world, &twin.car, 1, 1, efMakePos(0, 0, 0), &matrix), EF_ERROR_WRONG_ID, "another world");
    efBodyDef borrowed = dynamic_at(efMakeStoredShape(twin.hull), 0, 9, 0);
    REFUSED(efCreateBody(it->world, &borrowed, &body), EF_ERROR_WRONG_ID, "efShapeId is of another world");
    def.b = null_body;
    CHECK(EF_IS_NULL(null_body) && !efBody_IsValid(null_body) && efStoreBodyId(null_body) == 0);
    REFUSED(efCreateJoint(it->world, &def, &joint), EF_ERROR_STALE_ID, "null");
    REFUSED(efDestroyBody(null_body), EF_ERROR_STALE_ID, "null");

    memcpy(&body, &it->collider, sizeof body);
    memcpy(&joint, &it->floor_body, sizeof joint);
    CHECK(!efBody_IsValid(body) && !efJoint_IsValid(joint));
    REFUSED(efDestroyBody(body), EF_ERROR_WRONG_ID, "no efBodyId");
    REFUSED(efDestroyJoint(joint), EF_ERROR_WRONG_ID, "no efJointId");
    REFUSED(efCharacter_Walk(it->car, ZERO), EF_ERROR_INVALID_ARGUMENT, "efCreateCharacter");
    REFUSED(efBody_SetVelocity(it->player, ZERO, ZERO), EF_ERROR_INVALID_ARGUMENT, "efBody_Teleport or efCharacter_SetDef");

    OK(efDestroyBody(twin.car));
    CHECK(add_body(twin.world, dynamic_at(efMakeSphere(1), 0, 9, 0)).index == twin.car.index);
    REFUSED(efBody_Wake(twin.car), EF_ERROR_STALE_ID, "body");
    REFUSED(efDestroyCollider(twin.collider), EF_ERROR_STALE_ID, "collider");
    REFUSED(efDestroyJoint(twin.joint), EF_ERROR_STALE_ID, "joint");
    efQueryFilter filter = efDefaultQueryFilter();
    filter.except = &twin.car;
    filter.except_count = 1;
    REFUSED(efWorld_FindClosestPoint(twin.world, efMakePos(0, 0, 0), 1, &filter, &hit), EF_ERROR_STALE_ID, "except");

    close_world(twin.fixture);
    Things heir = open_things();
    CHECK(!efWorld_IsValid(twin.world) && !efBody_IsValid(twin.player) && efBody_IsValid(heir.player));
    REFUSED(efWorld_Tick(twin.world), EF_ERROR_STALE_ID, "destroyed");
    REFUSED(efDestroyWorld(twin.world), EF_ERROR_STALE_ID, "destroyed");
    REFUSED(efBody_Wake(twin.player), EF_ERROR_STALE_ID, "destroyed");
    close_world(heir.fixture);
}

static void unstarted_definitions(const Things *it, int fill) {
    static uint64_t junk[256], result[64];
    void *def = memset(junk, fill, sizeof junk), *out = result;
    const efResult code = EF_ERROR_UNINITIALISED;
    REFUSED(efCreateWorld((efWorldDef *)def, NULL, 0, (efWorldId *)out), code, "efDefaultWorldDef");
    REFUSED(efCreateBody(it->world, (efBodyDef *)def, (efBodyId *)out), code, "efDefaultBodyDef");
    REFUSED(efCreateCollider(it->car, (efColliderDef *)def, (efColliderId *)out), code, "efDefaultColliderDef");
    REFUSED(efCreateJoint(it->world, (efJointDef *)def, (efJointId *)out), code, "efDefaultJointDef");
    REFUSED(efJoint_SetAxis(it->joint, EF_AXIS_X, (efAxisDef *)def), code, "efDefaultAxisDef");
    REFUSED(efJoint_SetDrive(it->joint, (efDriveDef *)def), code, "efDefaultDriveDef");
    REFUSED(efCreateCharacter(it->world, (efCharacterDef *)def, (efBodyId *)out), code, "efDefaultCharacterDef");
    REFUSED(efCreateMesh(it->world, (efMeshDef *)def, (efShapeId *)out), code, "efDefaultMeshDef");
    REFUSED(efCreateHeightField(it->world, (efHeightFieldDef *)def, (efShapeId *)out), code, "efDefaultHeightFieldDef");
    REFUSED(efWorld_FindClosestPoint(it->world, efMakePos(0, 0, 0), 1, (efQueryFilter *)def, (efHit *)out), code, "Filter");
    REFUSED(efCreateVehicle(it->car, (efVehicleDef *)def), code, "efDefaultVehicleDef");
    efWheelDef wheels[4];
    efVehicleDef vehicle = vehicle_with(wheels);
    vehicle.engine = (efEngineDef *)def;
    REFUSED(efCreateVehicle(it->car, &vehicle), code, "efDefaultEngineDef");
    memset(&wheels[3], fill, sizeof wheels[3]);
    REFUSED(efCreateVehicle(it->car, &vehicle), code, "efDefaultWheelDef");
    efBodyDef body = efDefaultBodyDef();
    REFUSED(efCreateBodyWithColliders(it->world, &body, (efColliderDef *)def, 1, (efBodyId *)out), code, "Collider");
}

static void bad_values(const Things *it) {
    const efResult code = EF_ERROR_INVALID_ARGUMENT;
    const efBodyDef good = dynamic_at(efMakeSphere(1), 0, 9, 0);
    efBodyDef def = good;
    efBodyId body;
    efJointId joint;
    efShapeId shape;
    efMatrix matrix;
    size_t count;
    def.kind = (efBodyKind)3;
    REFUSED(efCreateBody(it->world, &def, &body), code, "3 is not one of the values of efBodyKind");
    def = good;
    def.shape.kind = (efShapeKind)-1;
    REFUSED(efCreateBody(it->world, &def, &body), code, "efShapeKind");
    def = good;
    memset(&def.sensor, 2, 1);
    REFUSED(efCreateBody(it->world, &def, &body), code, "`sensor` must be false or true");
    def = good;
    def.mass = NAN;
    REFUSED(efCreateBody(it->world, &def, &body), code, "mass must be finite");
    def.mass = -1;
    REFUSED(efCreateBody(it->world, &def, &body), code, "mass");
    def = good;
    def.centre_of_mass.y = NAN;
    REFUSED(efCreateBody(it->world, &def, &body), code, "centre_of_mass");
    def = good;
    def.position.x = 1e300;
    REFUSED(efCreateBody(it->world, &def, &body), code, "position");
    REFUSED(efBody_SetDef(it->car, &def), code, "position");
    REFUSED(efBody_Teleport(it->car, good.position, efMakeQuat(ZERO, 1)), code, "rotation");
    REFUSED(efBody_Teleport(it->car, efMakePos(NAN, 0, 0), good.rotation), code, "position");
    REFUSED(efBody_ApplyImpulse(it->car, efMakeVec3(0, INFINITY, 0), ZERO), code, "impulse");
    REFUSED(efWorld_SetGravity(it->world, efMakeVec3(NAN, 0, 0)), code, "gravity");
    REFUSED(efWorld_GetMatrices(it->world, &it->car, 1, NAN, efMakePos(0, 0, 0), &matrix), code, "fraction");
    REFUSED(efWorld_GetMatrices(it->world, &it->car, 1, 1, efMakePos(NAN, 0, 0), &matrix), code, "origin");
    REFUSED(efWorld_SetSimd(it->world, (efSimd)99), code, "efSimd");
    REFUSED(efWorld_GetSensorEvents(it->world, (efEventList)3, NULL, 0, &count), code, "efEventList");
    REFUSED(efWorld_BreakThrough(it->world, 7, 0), code, "impact 7");
    efJointDef hinge = joint_between((efJointKind)6, it->floor_body, it->car, good.position);
    REFUSED(efCreateJoint(it->world, &hinge, &joint), code, "efJointKind");
    efJointDef framed = joint_between(EF_JOINT_HINGE, it->floor_body, it->car, good.position);
    framed.frame_b.position.y = 1;
    REFUSED(efCreateJoint(it->world, &framed, &joint), code, "not both");
    efColliderDef part = efDefaultColliderDef();
    part.shape = good.shape;
    def = efDefaultBodyDef();
    def.density = 100;
    REFUSED(efCreateBodyWithColliders(it->world, &def, &part, 1, &body), code, "to its colliders");
    REFUSED(efJoint_SetAxis(it->joint, (efJointAxis)6, &hinge.axes[0]), code, "efJointAxis");
    const efControls in_gear = {0, 0, 0, 0, false, 2};
    REFUSED(efVehicle_Drive(it->car, &in_gear), code, "manual");
    const efJobSystem crowd = {65, NULL, NULL, NULL};
    REFUSED(efWorld_SetJobSystem(it->world, &crowd), code, "thread_count");

    REFUSED(efCreateHull(it->world, CORNERS, (size_t)-1, &shape), code, "negative");
    REFUSED(efCreateHull(it->world, NULL, 0, &shape), code, "empty");
    REFUSED(efWorld_GetJoints(it->world, &joint, (size_t)-1, &count), code, "negative");
    REFUSED(efWorld_GetJoints(it->world, NULL, 0, &count), EF_ERROR_TOO_SMALL, "there are 1");
    CHECK(count == 1);
    const uint32_t indices[] = {0, 1, 4};
    efMeshDef mesh = efDefaultMeshDef();
    mesh.vertices = CORNERS;
    mesh.vertex_count = 4;
    mesh.triangle_count = 1;
    REFUSED(efCreateMesh(it->world, &mesh, &shape), EF_ERROR_NULL_POINTER, "indices");
    mesh.indices = indices;
    REFUSED(efCreateMesh(it->world, &mesh, &shape), code, "index 4");
    efHeightFieldDef field = efDefaultHeightFieldDef();
    REFUSED(efCreateHeightField(it->world, &field, &shape), code, "at least 2");
}

static void bad_memory(const Things *it) {
    efWorldDef def = efDefaultWorldDef();
    def.capacities = efDefaultCapacities(2);
    efWorldId world;
    size_t size;
    OK(efGetWorldBytes(&def.capacities, &size));
    char *memory = (char *)memset(allocate_aligned(size + 1), 0, size);
    CHECK(efAlignMemory(memory) == memory && efAlignMemory(memory + 1) == memory + 64 && efAlignMemory(NULL) == NULL);
    REFUSED(efCreateWorld(&def, NULL, size, &world), EF_ERROR_NULL_POINTER, "memory");
    REFUSED(efCreateWorld(&def, NULL, 0, &world), EF_ERROR_NULL_POINTER, "memory");
    REFUSED(efCreateWorld(&def, memory + 1, size, &world), EF_ERROR_MISALIGNED, "multiple of 64");
    REFUSED(efCreateWorld(&def, memory, size - 1, &world), EF_ERROR_TOO_SMALL, "too small");
    REFUSED(efCreateWorld(&def, it->fixture.memory, size, &world), EF_ERROR_IN_USE, "efDestroyWorld");
    REFUSED(efResumeWorld(it->fixture.memory, it->fixture.size, &world), EF_ERROR_IN_USE, "efDestroyWorld");
    REFUSED(efResumeWorld(memory, size, &world), EF_ERROR_INVALID_ARGUMENT, "efCreateWorld");
    REFUSED(efWorld_Grow(it->world, &def.capacities, memory, size), EF_ERROR_INVALID_ARGUMENT, "cannot shrink");
    efCapacities larger = efDefaultCapacities(64), absurd = efDefaultCapacities(UINT32_MAX);
    REFUSED(efWorld_Grow(it->world, &larger, memory, size), EF_ERROR_TOO_SMALL, "too small");
    REFUSED(efWorld_Grow(it->world, &larger, it->fixture.memory, size), EF_ERROR_IN_USE, "open world");
    REFUSED(efGetWorldBytes(&absurd, &size), EF_ERROR_INVALID_ARGUMENT, "too many bodies");
    free(memory);
}

static void bad_bytes(const Things *it) {
    static unsigned char bytes[1 << 16], spare[1 << 16];
    size_t size, needed;
    OK(efWorld_Save(it->world, bytes, sizeof bytes, &size));
    REFUSED(efWorld_Save(it->world, spare, size - 1, &needed), EF_ERROR_TOO_SMALL, "too small");
    CHECK(needed == size);
    REFUSED(efWorld_Save(it->world, it->fixture.memory, size, &needed), EF_ERROR_IN_USE, "overlaps");
    REFUSED(efWorld_Import(it->world, bytes, size, spare, sizeof spare), EF_ERROR_BAD_EXPORT, "not an export");
    for (size_t at = 0; at < size; at++) {
        REFUSED(efWorld_Restore(it->world, bytes, at), EF_ERROR_BAD_SNAPSHOT, "snapshot");
        bytes[at] ^= 0x10;
        REFUSED(efWorld_Restore(it->world, bytes, size), EF_ERROR_BAD_SNAPSHOT, "damaged");
        bytes[at] ^= 0x10;
    }

    OK(efWorld_Export(it->world, bytes, sizeof bytes, &size));
    REFUSED(efWorld_Export(it->world, NULL, 0, &needed), EF_ERROR_TOO_SMALL, "too small");
    CHECK(needed >= size);
    REFUSED(efWorld_Import(it->world, bytes, size, spare, 9), EF_ERROR_TOO_SMALL, "too small");
    REFUSED(efWorld_Import(it->world, bytes, size, bytes, sizeof bytes), EF_ERROR_IN_USE, "overlaps");
    REFUSED(efWorld_ExportDelta(it->world, bytes, size, bytes, sizeof bytes, &needed), EF_ERROR_IN_USE, "overlaps");
    REFUSED(efWorld_Restore(it->world, bytes, size), EF_ERROR_BAD_SNAPSHOT, "snapshot");
    for (size_t at = 0; at < size; at++) {
        REFUSED(efWorld_Import(it->world, bytes, at, spare, sizeof spare), EF_ERROR_BAD_EXPORT, "export");
        bytes[at] ^= 0x10;
        REFUSED(efWorld_Import(it->world, bytes, size, spare, sizeof spare), EF_ERROR_BAD_EXPORT, "export");
        bytes[at] ^= 0x10;
    }
}

static void running_out_of_room(void) {
    efWorldDef def = efDefaultWorldDef();
    def.capacities = efDefaultCapacities(2);
    def.capacities.pairs = 0;
    Fixture it = open_world(&def);
    efBodyDef ball = dynamic_at(efMakeSphere(1), 0, 0, 0);
    efBodyId body = add_body(it.world, ball);
    add_body(it.world, ball);
    REFUSED(efCreateBody(it.world, &ball, &body), EF_ERROR_FULL, "raise efCapacities.bodies (now 2)");
    static char snapshot[1 << 14];
    size_t size;
    OK(efWorld_Save(it.world, snapshot, sizeof snapshot, &size));
    REFUSED(efWorld_Tick(it.world), EF_ERROR_DROPPED_WORK, "raise efCapacities.pairs from 0 to at least 1");
    CHECK(world_state(it.world).ticks == 1 && world_state(it.world).dropped == 1);

    // The manual's cure gives what a world with room would have.
    def.capacities.pairs = world_state(it.world).high_water_marks.pairs;
    Fixture roomy = open_world(&def);
    add_body(roomy.world, ball);
    add_body(roomy.world, ball);
    run(roomy.world, 1);
    void *larger = allocate_aligned(roomy.size);
    OK(efWorld_Grow(it.world, &def.capacities, larger, roomy.size));
    OK(efWorld_Restore(it.world, snapshot, size));
    run(it.world, 1);
    CHECK(hash_of(it.world) == hash_of(roomy.world));
    close_world(roomy);
    close_world(it);
    free(larger);

    static Fixture worlds[1024];
    memset(&def.capacities, 0, sizeof def.capacities);
    for (size_t n = 0; n < COUNT(worlds); n++) {
        worlds[n] = open_world(&def);
    }
    it.memory = allocate_aligned(worlds[0].size);
    REFUSED(efCreateWorld(&def, it.memory, worlds[0].size, &it.world), EF_ERROR_FULL, "1024 worlds");
    free(it.memory);
    for (size_t n = 0; n < COUNT(worlds); n++) {
        run(worlds[n].world, 1);
        close_world(worlds[n]);
    }
}

// Overwriting a world is the one known way to make the core panic.
static void a_panic_is_a_code(void) {
    fputs("A panic is planted here:", stderr);
    Things it = open_things();
    memset(it.fixture.memory, 0xFF, it.fixture.size);
    REFUSED(efWorld_Tick(it.world), EF_ERROR_INTERNAL, "internal error: ");
    REFUSED(efBody_Wake(it.car), EF_ERROR_INTERNAL, "destroy it");
    CHECK(!efBody_IsValid(it.car));
    close_world(it.fixture);
    close_world(open_things().fixture);
}

void check_refusals(void) {
    static uint64_t aligned[256] = {0};
    Things it = open_things();
    uint64_t before = hash_of(it.world);
    bad_pointers(&it, NULL, EF_ERROR_NULL_POINTER, "is a null pointer");
    bad_pointers(&it, (char *)aligned + 1, EF_ERROR_MISALIGNED, "is misaligned");
    bad_ids(&it);
    unstarted_definitions(&it, 0);
    unstarted_definitions(&it, 0xCD);
    bad_values(&it);
    bad_memory(&it);
    bad_bytes(&it);
    CHECK(hash_of(it.world) == before);
    close_world(it.fixture);
    running_out_of_room();
    a_panic_is_a_code();
}
