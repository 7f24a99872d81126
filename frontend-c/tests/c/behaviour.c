// What each call gives back, against physics and geometry. The scene's hash covers what they take in.
#include "checks.h"

static const efVec3 ZERO = {0, 0, 0}, DOWN = {0, -1, 0};
static const double PI = 3.14159265358979;

static void a_body_falls_and_is_drawn_between_ticks(efWorldId world, efBodyId floor_body) {
    OK(efWorld_SetGravity(world, efMakeVec3(0, -2, 0)));
    efBodyId ball = add_body(world, dynamic_at(efMakeSphere(0.5f), 5000000.125, 100, 0));
    OK(efBody_SetVelocity(ball, efMakeVec3(6, 0, 0), ZERO));
    run(world, 60);
    efBodyState state = state_of(ball);
    NEAR(state.position.x, 5000006.125, 1e-3);
    NEAR(state.centre_of_mass.y, 99, 0.02);
    NEAR(state.velocity.y, -2, 1e-3);
    NEAR(state.mass, 4 * PI / 3 / 8, 1e-5);
    efWorldState all = world_state(world);
    CHECK(state.kind == EF_BODY_DYNAMIC && all.ticks == 60 && all.body_count == 2 && all.awake_body_count == 1);
    CHECK(all.gravity.y == -2 && all.high_water_marks.bodies == 2 && all.dropped == 0);
    NEAR(all.tick_seconds, 1.0 / 60, 1e-7);

    efBodyTransform transforms[2];
    size_t count;
    OK(efWorld_GetTransforms(world, transforms, 2, &count));
    CHECK(count == 2 && EF_ID_EQUALS(transforms[0].body, ball) && EF_ID_EQUALS(transforms[1].body, floor_body));
    CHECK(transforms[0].position.x == state.position.x && transforms[1].position.y == -1);
    efMatrix matrix;
    OK(efWorld_GetMatrices(world, &ball, 1, 0.5f, efMakePos(5000000.2, 0, 0), &matrix));
    NEAR(matrix.rows[0][3], 6.125 - 0.05 - 0.2, 1e-3);

    OK(efBody_Teleport(ball, efMakePos(1, 2, 3), efMakeQuat(efMakeVec3(0, 0, 7), (float)PI / 2)));
    OK(efWorld_GetMatrices(world, &ball, 1, 0.5f, efMakePos(0, 0, 0), &matrix));
    OK(efWorld_GetTransforms(world, transforms, 2, &count));
    NEAR(matrix.rows[1][0], 1, 1e-6);
    NEAR(matrix.rows[2][3], 3, 1e-6);
    NEAR(transforms[0].rotation.z, sqrt(0.5), 1e-6);
    OK(efBody_SetKind(ball, EF_BODY_STATIC));
    CHECK(state_of(ball).kind == EF_BODY_STATIC && state_of(ball).velocity.x == 0);
}

static void a_definition_that_is_read_back_makes_a_twin(efWorldId world, efBodyId floor_body) {
    const efShape shapes[] = {efMakeSphere(1), efMakeBox(1, 2, 3), efMakeCapsule(1, 2), efMakeCylinder(1, 2),
                              efMakeCone(1, 2)};
    for (size_t n = 0; n < COUNT(shapes); n++) {
        efBodyDef def = dynamic_at(shapes[n], 0, 50, 0), read;
        def.linear_damping = 0.5f;
        def.locked_turning.y = true;
        efBodyId body = add_body(world, def);
        OK(efBody_GetDef(body, &read));
        CHECK(read.shape.kind == def.shape.kind && read.shape.half_height == def.shape.half_height);
        CHECK(read.mass == EF_UNSET && read.one_way.x == EF_UNSET && read.locked_turning.y && !read.locked_turning.x);
        CHECK(read.linear_damping == 0.5f && state_of(add_body(world, read)).mass == state_of(body).mass);
        read.mass = 12;
        OK(efBody_SetDef(body, &read));
        NEAR(state_of(body).mass, 12, 1e-5);
    }
    CHECK(efBody_IsValid(floor_body));
}

static void colliders_come_and_go(efWorldId world, efBodyId floor_body) {
    efBodyId ship = add_body(world, dynamic_at(efMakeBox(1, 1, 1), 0, 10, 0)), wreck;
    efColliderDef def = efDefaultColliderDef();
    def.shape = efMakeBox(0.5f, 0.5f, 0.5f);
    def.position.y = 2;
    efColliderId mast, both[2];
    OK(efCreateCollider(ship, &def, &mast));
    NEAR(state_of(ship).mass, 9, 1e-4);
    size_t count;
    OK(efBody_GetColliders(ship, both, 2, &count));
    CHECK(count == 2 && EF_ID_EQUALS(both[1], mast));
    CHECK(efCollider_IsValid(efLoadColliderId(world, efStoreColliderId(mast))));
    OK(efCollider_GetDef(mast, &def));
    def.density = 3;
    OK(efCollider_SetDef(mast, &def));
    OK(efCollider_Detach(mast, &wreck));
    efColliderState state;
    OK(efCollider_GetState(mast, &state));
    CHECK(EF_ID_EQUALS(state.body, wreck) && !EF_ID_EQUALS(wreck, floor_body) && state.shape.kind == EF_SHAPE_BOX);
    NEAR(state.position.y, 12, 1e-5);
    NEAR(state_of(wreck).mass, 3, 1e-4);
    OK(efDestroyCollider(mast));
    CHECK(!efCollider_IsValid(mast) && efBody_IsValid(wreck));
}

static efJointState joint_state(efJointId joint) {
    efJointState state;
    OK(efJoint_GetState(joint, &state));
    return state;
}

static void what_is_left_unset_is_what_was_meant(efWorldId world, efBodyId floor_body) {
    efBodyDef def = dynamic_at(efMakeBox(1, 0.1f, 1), 20, 3, 0);
    def.kind = EF_BODY_STATIC;
    def.one_way.y = 1;
    efBodyId platform = add_body(world, def), ball = add_body(world, dynamic_at(efMakeSphere(0.5f), 20, 5, 0));
    efJointDef rod = efDefaultJointDef(EF_JOINT_DISTANCE);
    rod.a = platform;
    rod.b = add_body(world, dynamic_at(efMakeSphere(0.1f), 20, 1, 0));
    efJointDef pin = efDefaultJointDef(EF_JOINT_BALL);
    pin.a = floor_body;
    pin.b = add_body(world, dynamic_at(efMakeSphere(0.1f), 25, 2, 0));
    efJointId joint;
    OK(efCreateJoint(world, &rod, &joint));
    OK(efCreateJoint(world, &pin, &joint));
    run(world, 90);
    NEAR(state_of(ball).position.y, 3.6, 0.01);
    NEAR(state_of(rod.b).position.y, 1, 0.01);
    NEAR(state_of(pin.b).position.y, 2, 0.01);
}

static void joints_move_and_break(efWorldId world, efBodyId floor_body) {
    efBodyId door = add_body(world, dynamic_at(efMakeBox(0.5f, 0.5f, 0.5f), 0, 5, 0));
    efJointDef def = joint_between(EF_JOINT_HINGE, floor_body, door, efMakePos(0, 5, 0));
    efJointId joint, listed;
    OK(efCreateJoint(world, &def, &joint));
    OK(efJoint_SetMotor(joint, 1, 100));
    OK(efJoint_SetLimits(joint, -1, 0.75f));
    run(world, 30);
    efJointState state = joint_state(joint);
    NEAR(state.position, 0.5, 0.02);
    NEAR(state.force, 9.81, 0.1);
    NEAR(state.anchor_b.y, 5, 1e-3);
    CHECK(state.kind == EF_JOINT_HINGE && EF_ID_EQUALS(state.b, door) && state.frame_a.position.y == 6);
    CHECK(state.motor.max_force == 100 && state.limits.upper == 0.75f && state.spring.rest == EF_UNSET);
    OK(efJoint_SetMotor(joint, 0, 0));
    OK(efJoint_SetLimits(joint, EF_UNSET, EF_UNSET));
    OK(efJoint_SetSpring(joint, 1000, 50, 1.5f));
    run(world, 60);
    NEAR(joint_state(joint).position, 1.5, 0.01);
    OK(efJoint_SetSpring(joint, 0, 0, 0));
    efDriveDef drive = efDefaultDriveDef();
    drive.target = efMakeQuat(efMakeVec3(0, 1, 0), -0.5f);
    OK(efJoint_SetDrive(joint, &drive));
    run(world, 60);
    NEAR(joint_state(joint).position, -0.5, 0.01);
    CHECK(joint_state(joint).has_drive);
    OK(efJoint_ClearDrive(joint));
    CHECK(!joint_state(joint).has_drive);
    OK(efDestroyJoint(joint));
    CHECK(!efJoint_IsValid(joint));

    def = joint_between(EF_JOINT_GENERAL, floor_body, door, efMakePos(0, 5, 0));
    def.breaking_force = 1000;
    OK(efCreateJoint(world, &def, &joint));
    efAxisDef axis = efDefaultAxisDef();
    axis.locked = false;
    axis.spring.stiffness = 98.1f;
    axis.spring.damping = 20;
    OK(efJoint_SetAxis(joint, EF_AXIS_Y, &axis));
    run(world, 90);
    float sag;
    OK(efJoint_GetAxis(joint, EF_AXIS_Y, &axis, &sag));
    NEAR(sag, -0.1, 0.005);
    size_t count;
    OK(efWorld_GetJoints(world, &listed, 1, &count));
    CHECK(count == 1 && EF_ID_EQUALS(listed, joint) && axis.spring.damping == 20 && efJoint_IsValid(joint));

    OK(efBody_ApplyForce(door, efMakeVec3(5000, 0, 0), ZERO));
    run(world, 1);
    efBrokenJointEvent broken;
    OK(efWorld_GetBrokenJointEvents(world, &broken, 1, &count));
    CHECK(count == 1 && EF_ID_EQUALS(broken.joint, joint) && EF_ID_EQUALS(broken.b, door) && broken.force > 1000);
}

static void a_character_walks_into_a_wall(efWorldId world, efBodyId floor_body) {
    efBodyDef wall_def = efDefaultBodyDef();
    wall_def.shape = efMakeBox(1, 5, 5);
    wall_def.position.x = 3;
    efBodyId wall = add_body(world, wall_def), player;
    efCharacterDef def = efDefaultCharacterDef();
    OK(efCreateCharacter(world, &def, &player));
    OK(efCharacter_Walk(player, efMakeVec3(3, 0, 0)));
    run(world, 60);
    efCharacterState state;
    OK(efCharacter_GetState(player, &state));
    NEAR(state.position.x, 1.7, 0.02);
    CHECK(state.grounded && EF_ID_EQUALS(state.ground, floor_body) && EF_ID_EQUALS(state.blocked_by, wall));
    CHECK(EF_IS_NULL(state.crushed_by) && state.walk.x == 3 && state.ground_normal.y > 0.99f);
    OK(efCharacter_GetDef(player, &def));
    def.height = 1;
    OK(efCharacter_SetDef(player, &def));
    NEAR(state_of(player).position.y, 0.5, 0.01);
}

static void a_car_speeds_up_by_its_torque(efWorldId world, efBodyId floor_body) {
    efBodyDef body = dynamic_at(efMakeBox(2, 0.3f, 0.9f), 0, 0.65, 0);
    body.mass = 1200;
    efBodyId car = add_body(world, body);
    efWheelDef wheels[4];
    efVehicleDef def = vehicle_with(wheels);
    def.torque = 840;
    OK(efCreateVehicle(car, &def));
    const efControls full = {1, 0, 0, 0, false, 0};
    OK(efVehicle_Drive(car, &full));
    run(world, 60);
    efVehicleState state;
    OK(efVehicle_GetState(car, &state));
    NEAR(state.speed, 840 / 0.35 / 1200, 0.1);
    CHECK(state.controls.throttle == 1 && !state.controls.manual && state.rpm == 0);
    efWheelState read[4];
    size_t count;
    OK(efVehicle_GetWheels(car, read, 4, &count));
    NEAR(read[0].load + read[1].load + read[2].load + read[3].load, 1200 * 9.81, 200);
    NEAR(read[0].spin * read[0].radius, state.speed, 0.05);
    NEAR(read[3].ground_point.y, 0, 0.01);
    CHECK(count == 4 && EF_ID_EQUALS(read[3].ground, floor_body) && read[3].ground_friction == 0.6f);

    efEngineDef engine = efDefaultEngineDef();
    def.engine = &engine;
    OK(efCreateVehicle(car, &def));
    OK(efVehicle_Drive(car, &full));
    run(world, 30);
    OK(efVehicle_GetState(car, &state));
    CHECK(state.gear == 1 && state.rpm >= engine.idle_rpm);
    OK(efDestroyVehicle(car));
    REFUSED(efVehicle_GetState(car, &state), EF_ERROR_INVALID_ARGUMENT, "efCreateVehicle");
}

static void queries_find_what_geometry_says(efWorldId world, efBodyId floor_body) {
    efBodyId balls[5], found[6];
    for (int n = 0; n < 5; n++) {
        balls[n] = add_body(world, dynamic_at(efMakeSphere(0.5f), 0, 10 - 2 * n, 0));
    }
    efQueryFilter filter = efDefaultQueryFilter();
    efRay rays[2];
    rays[0] = efMakeRay(efMakePos(0, 20, 0), DOWN, INFINITY);
    rays[1] = efMakeRay(efMakePos(0, 20, 0), DOWN, 1);
    efHit hit, hits[6];
    OK(efWorld_CastRays(world, rays, 2, &filter, hits));
    CHECK(hits[0].found && EF_ID_EQUALS(hits[0].body, balls[0]) && !hits[1].found && EF_IS_NULL(hits[1].body));
    CHECK(hits[0].point.y == 10.5 && hits[0].normal.y == 1 && efCollider_IsValid(hits[0].collider));

    size_t count;
    for (size_t room = 0; room <= 6; room++) {
        efHit *some = (efHit *)allocate(room * sizeof(efHit));
        efResult result = efWorld_CastRayThrough(world, rays[0], &filter, some, room, &count);
        CHECK(count == 6 && result == (room < 6 ? EF_ERROR_TOO_SMALL : EF_OK));
        for (size_t n = 0; n < room; n++) {
            CHECK(EF_ID_EQUALS(some[n].body, n < 5 ? balls[n] : floor_body));
            NEAR(some[n].distance, n < 5 ? 9.5 + 2 * (double)n : 20, 1e-5);
        }
        free(some);
    }

    efPlacedShape probe = efPlaceShape(efMakeSphere(1), efMakePos(0, 20, 0));
    OK(efWorld_CastShape(world, &probe, DOWN, 100, &filter, &hit));
    NEAR(hit.distance, 8.5, 0.01);
    OK(efWorld_FindClosest(world, &probe, 100, &filter, &hit));
    NEAR(hit.distance, 8.5, 1e-3);
    OK(efWorld_FindClosestPoint(world, efMakePos(50, 3, 0), 100, &filter, &hit));
    NEAR(hit.distance, 3, 1e-4);
    probe.position.y = 7;
    OK(efWorld_OverlapBodies(world, &probe, &filter, found, 6, &count));
    CHECK(count == 2 && EF_ID_EQUALS(found[0], balls[1]) && EF_ID_EQUALS(found[1], balls[2]));
    efColliderId colliders[2];
    OK(efWorld_OverlapColliders(world, &probe, &filter, colliders, 2, &count));
    CHECK(count == 2 && efCollider_IsValid(colliders[0]) && efCollider_IsValid(colliders[1]));

    filter.except = balls;
    filter.except_count = 2;
    OK(efWorld_CastRay(world, rays[0], &filter, &hit));
    CHECK(EF_ID_EQUALS(hit.body, balls[2]));
    filter.dynamic_bodies = false;
    OK(efWorld_CastRay(world, rays[0], &filter, &hit));
    CHECK(EF_ID_EQUALS(hit.body, floor_body));
    filter.mask = 2;
    OK(efWorld_CastRay(world, rays[0], &filter, &hit));
    CHECK(!hit.found);
}

static void a_ball_crosses_a_sensor_lands_and_sleeps(efWorldId world, efBodyId floor_body) {
    efBodyDef def = efDefaultBodyDef();
    def.shape = efMakeBox(1, 0.1f, 1);
    def.position.y = 3;
    def.sensor = true;
    efBodyId gate = add_body(world, def);
    def = dynamic_at(efMakeSphere(0.5f), 0, 5.5, 0);
    def.mass = 2;
    def.events = true;
    efBodyId ball = add_body(world, def);
    efSensorEvent visit;
    efContactEvent contact;
    efImpactEvent impact;
    efSleepEvent sleep;
    char story[8] = "";
    size_t count;
    for (int tick = 0; tick < 200; tick++) {
        run(world, 1);
        OK(efWorld_GetSensorEvents(world, EF_BEGUN, &visit, 1, &count));
        strncat(story, "v", count);
        OK(efWorld_GetSensorEvents(world, EF_ENDED, &visit, 1, &count));
        strncat(story, "x", count);
        OK(efWorld_GetContactEvents(world, EF_BEGUN, &contact, 1, &count));
        strncat(story, "c", count);
        OK(efWorld_GetImpactEvents(world, &impact, 1, &count));
        strncat(story, "i", count);
        OK(efWorld_GetSleepEvents(world, &sleep, 1, &count));
        strncat(story, "s", count);
        CHECK(strlen(story) <= 5);
    }
    CHECK(strcmp(story, "vxcis") == 0 && EF_ID_EQUALS(visit.sensor, gate) && EF_ID_EQUALS(visit.body, ball));
    CHECK(EF_ID_EQUALS(contact.a, floor_body) && EF_ID_EQUALS(impact.b, ball) && sleep.asleep && state_of(ball).asleep);
    NEAR(impact.speed, sqrt(2 * 9.81 * 5), 0.2);
    NEAR(impact.impulse, 2 * impact.speed, 0.5);
    OK(efBody_Wake(ball));
    run(world, 1);
    OK(efWorld_GetSleepEvents(world, &sleep, 1, &count));
    CHECK(count == 1 && !sleep.asleep);
    OK(efDestroyBody(ball));
    run(world, 1);
    OK(efWorld_GetContactEvents(world, EF_ENDED, &contact, 1, &count));
    CHECK(count == 1 && EF_ID_EQUALS(contact.b, ball));

    def.position.y = 0.5;
    def.velocity.y = -10;
    ball = add_body(world, def);
    run(world, 1);
    OK(efWorld_BreakThrough(world, 0, 4));
    NEAR(state_of(ball).velocity.y, -8, 0.3);
}

static void stored_shapes_fit_in_the_bytes_that_they_ask_for(void) {
    const efVec3 points[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const uint32_t indices[] = {0, 1, 2};
    const float heights[] = {0, 0, 0, 0};
    efWorldDef def = efDefaultWorldDef();
    def.capacities = efDefaultCapacities(1);
    def.capacities.shape_bytes = efGetHullBytes(4) + efGetCompoundBytes(1) + efGetMeshBytes(1);
    def.capacities.shape_bytes += efGetHeightFieldBytes(2, 2);
    Fixture it = open_world(&def);
    efShapeId hull, compound, other;
    efMeshDef mesh = efDefaultMeshDef();
    mesh.vertices = points;
    mesh.vertex_count = 4;
    mesh.indices = indices;
    mesh.triangle_count = 1;
    efHeightFieldDef field = efDefaultHeightFieldDef();
    field.heights = heights;
    field.columns = field.rows = 2;
    OK(efCreateMesh(it.world, &mesh, &other));
    OK(efCreateHeightField(it.world, &field, &other));
    OK(efCreateHull(it.world, points, 4, &hull));
    efPlacedShape part = efPlaceShape(efMakeStoredShape(efLoadShapeId(it.world, efStoreShapeId(hull))), efMakePos(0, 0, 0));
    OK(efCreateCompound(it.world, &part, 1, &compound));
    REFUSED(efDestroyShape(hull), EF_ERROR_IN_USE, "compounds");
    OK(efDestroyShape(compound));
    OK(efDestroyShape(hull));
    REFUSED(efDestroyShape(hull), EF_ERROR_STALE_ID, "shape");
    close_world(it);
    // These have no result code, so no count may make them panic.
    const uint32_t most = UINT32_MAX;
    CHECK(efGetHullBytes(most) > efGetHullBytes(0) && efGetCompoundBytes(most) > efGetCompoundBytes(0));
    CHECK(efGetMeshBytes(most) > efGetMeshBytes(0) && efGetHeightFieldBytes(most, most) > efGetHeightFieldBytes(0, 0));
}

void check_behaviour(void) {
    void (*const checks[])(efWorldId, efBodyId) = {
        a_body_falls_and_is_drawn_between_ticks,
        a_definition_that_is_read_back_makes_a_twin,
        colliders_come_and_go,
        joints_move_and_break,
        a_character_walks_into_a_wall,
        a_car_speeds_up_by_its_torque,
        what_is_left_unset_is_what_was_meant,
        queries_find_what_geometry_says,
        a_ball_crosses_a_sensor_lands_and_sleeps,
    };
    for (size_t n = 0; n < COUNT(checks); n++) {
        efBodyId floor_body;
        Fixture it = open_floor(&floor_body);
        checks[n](it.world, floor_body);
        close_world(it);
    }
    stored_shapes_fit_in_the_bytes_that_they_ask_for();
}
