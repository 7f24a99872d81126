// The scene of ../rust/scene.rs, call for call.
#include "checks.h"

static const efQuat TILT = {0.1f, 0.2f, 0.3f, 0.9f}, UPRIGHT = {0, 0, 0, 1};

static efBodyDef static_at(efShape shape, double x, double y, double z) {
    efBodyDef def = dynamic_at(shape, x, y, z);
    def.kind = EF_BODY_STATIC;
    return def;
}

static efBodyId add_level(efWorldId world) {
    efBodyId ground = add_body(world, static_at(efMakeBox(60, 1, 50), 0, -1, 0));
    const efMaterial materials[] = {{0.9f, 0.1f}, {0.2f, 0.4f}};
    const efVec3 corners[] = {{-2, 0, -2}, {2, 1, -2}, {2, 1, 2}, {-2, 0, 2}};
    const uint32_t indices[] = {0, 2, 1, 0, 3, 2};
    const uint8_t of_ramp[] = {1, 0}, of_field[] = {0, 1, EF_HOLE, 1};
    efShapeId stored;
    efMeshDef mesh = efDefaultMeshDef();
    mesh.vertices = corners;
    mesh.vertex_count = COUNT(corners);
    mesh.indices = indices;
    mesh.triangle_count = 2;
    mesh.materials = materials;
    mesh.material_count = COUNT(materials);
    mesh.triangle_materials = of_ramp;
    OK(efCreateMesh(world, &mesh, &stored));
    add_body(world, static_at(efMakeStoredShape(stored), 3, 0, 0));

    const float heights[] = {0, 0.5f, 0.25f, 0.75f, 0, 0.5f};
    efHeightFieldDef field = efDefaultHeightFieldDef();
    field.heights = heights;
    field.columns = 3;
    field.rows = 2;
    field.spacing_x = 1.5f;
    field.spacing_z = 3;
    field.materials = materials;
    field.material_count = COUNT(materials);
    field.triangle_materials = of_field;
    OK(efCreateHeightField(world, &field, &stored));
    add_body(world, static_at(efMakeStoredShape(stored), -2, 0, 0));

    efBodyDef sensor = static_at(efMakeSphere(2), 0, 0, 0), belt = static_at(efMakeBox(1, 0.1f, 1), 10, 1, 0);
    sensor.sensor = true;
    add_body(world, sensor);
    belt.one_way = efMakeVec3(0, 1, 0);
    belt.surface_velocity = efMakeVec3(0.5f, 0, 0.25f);
    add_body(world, belt);
    add_body(world, dynamic_at(efMakeSphere(0.5f), 1000000.123, 5, -2000000.456));
    return ground;
}

static void add_heap(efWorldId world) {
    const efVec3 points[] = {{0, 0, 0}, {0.5f, 0, 0}, {0, 0.5f, 0}, {0, 0, 0.5f}};
    efShapeId hull, compound;
    OK(efCreateHull(world, points, COUNT(points), &hull));
    efPlacedShape parts[2];
    parts[0] = efPlaceShape(efMakeStoredShape(hull), efMakePos(0, 0, 0));
    parts[1] = efPlaceShape(efMakeBox(0.25f, 0.1f, 0.1f), efMakePos(0, 0.125, 0));
    parts[1].rotation = TILT;
    OK(efCreateCompound(world, parts, COUNT(parts), &compound));
    const efShape shapes[] = {efMakeSphere(0.3f),         efMakeBox(0.3f, 0.2f, 0.25f), efMakeCapsule(0.2f, 0.15f),
                              efMakeCylinder(0.3f, 0.2f), efMakeCone(0.25f, 0.3f),      efMakeStoredShape(hull),
                              efMakeStoredShape(compound)};
    for (int n = 0; n < 140; n++) {
        efBodyDef def = dynamic_at(shapes[n % 7], n % 7 - 3, n / 28 + 2, n / 7 % 4 - 1.5);
        def.rotation = TILT;
        def.events = n % 2 == 0;
        add_body(world, def);
    }
}

static efBodyId add_oddity(efWorldId world) {
    efBodyDef def = dynamic_at(efMakeBox(0.4f, 0.3f, 0.2f), 10, 3, 0);
    def.velocity = efMakeVec3(0.1f, 0.2f, 0.3f);
    def.spin = efMakeVec3(1, 2, 3);
    def.density = 3;
    def.friction = 0.4f;
    def.restitution = 0.3f;
    def.rolling_resistance = 0.02f;
    def.spinning_resistance = 0.05f;
    def.mass = 7;
    def.centre_of_mass = efMakeVec3(0.1f, 0, 0.05f);
    def.inertia = efMakeVec3(0.5f, 0.6f, 0.7f);
    def.linear_damping = 0.1f;
    def.angular_damping = 0.2f;
    def.gravity_scale = 0.8f;
    def.locked_movement.z = true;
    def.locked_turning.x = true;
    def.layer = 3;
    def.mask = 5;
    efColliderDef knob = efDefaultColliderDef(), aura = efDefaultColliderDef();
    knob.shape = efMakeSphere(0.2f);
    knob.position = efMakeVec3(0.5f, 0.1f, 0);
    knob.rotation = TILT;
    knob.density = 4;
    knob.friction = 0.7f;
    knob.restitution = 0.2f;
    knob.rolling_resistance = 0.01f;
    knob.spinning_resistance = 0.03f;
    knob.layer = 7;
    knob.mask = 9;
    aura.shape = efMakeSphere(1);
    aura.sensor = true;
    efBodyId body;
    efColliderId collider;
    OK(efCreateBodyWithColliders(world, &def, &knob, 1, &body));
    OK(efCreateCollider(body, &aura, &collider));
    return body;
}

static efJointId add_joints(efWorldId world, efBodyId ground) {
    efJointDef defs[6];
    for (int n = 0; n < 6; n++) {
        efBodyId body = add_body(world, dynamic_at(efMakeBox(0.3f, 0.3f, 0.3f), 2 * n + 0.5, 4, 10));
        defs[n] = joint_between((efJointKind)n, ground, body, efMakePos(2 * n, 4, 10));
    }
    efDriveDef drive = efDefaultDriveDef();
    drive.target = TILT;
    drive.spin.y = 1;
    drive.hertz = 5;
    drive.damping_ratio = 0.7f;
    drive.max_torque = 40;
    drive.inertia = 0.5f;
    defs[EF_JOINT_BALL].cone = 0.8f;
    defs[EF_JOINT_BALL].drive = &drive;

    defs[EF_JOINT_HINGE].axis = efMakeVec3(0, 0, 1);
    defs[EF_JOINT_HINGE].motor.speed = 2;
    defs[EF_JOINT_HINGE].motor.max_force = 50;
    defs[EF_JOINT_HINGE].collide = true;

    const efLimits travel = {-0.5f, 0.25f}, give = {-0.1f, 0.2f};
    const efSpring spring = {20, 1, 0.1f}, strut = {30, 2, EF_UNSET};
    defs[EF_JOINT_SLIDER].limits = travel;
    defs[EF_JOINT_SLIDER].spring = spring;

    defs[EF_JOINT_FIXED].breaking_force = 90;
    defs[EF_JOINT_FIXED].breaking_torque = 0.5f;

    defs[EF_JOINT_DISTANCE].anchor_b = defs[EF_JOINT_DISTANCE].anchor;
    defs[EF_JOINT_DISTANCE].anchor.y = 5;

    efJointDef *general = &defs[EF_JOINT_GENERAL];
    const efMotor motor = {-3, 5};
    general->anchor = efDefaultJointDef(EF_JOINT_GENERAL).anchor;
    general->frame_a.position = efMakeVec3(10, 5, 10);
    general->frame_a.rotation = TILT;
    general->axes[EF_AXIS_Y].locked = general->axes[EF_AXIS_ANGULAR_Z].locked = false;
    general->axes[EF_AXIS_Y].limits = give;
    general->axes[EF_AXIS_Y].spring = strut;
    general->axes[EF_AXIS_ANGULAR_Z].motor = motor;

    efJointId joints[6];
    for (int n = 0; n < 6; n++) {
        OK(efCreateJoint(world, &defs[n], &joints[n]));
    }
    return joints[EF_JOINT_HINGE];
}

static efBodyId add_car(efWorldId world) {
    efBodyDef body = dynamic_at(efMakeBox(2, 0.3f, 0.9f), -20, 0.75, -20);
    body.mass = 1200;
    efBodyId car = add_body(world, body);
    efWheelDef wheels[4];
    efVehicleDef def = vehicle_with(wheels);
    for (int n = 0; n < 4; n++) {
        wheels[n].radius = 0.4f;
    }
    wheels[0].width = 0.3f;
    wheels[0].grip = 1.2f;
    wheels[0].inertia = 1.5f;
    wheels[0].handbrake = EF_HANDBRAKE_ALWAYS;
    wheels[3].handbrake = EF_HANDBRAKE_NEVER;
    const efCurvePoint curve[] = {{0.1f, 0.6f}, {0.9f, 1}};
    const float gears[] = {3, 1.5f};
    efEngineDef engine = efDefaultEngineDef();
    engine.torque = 300;
    engine.curve = curve;
    engine.curve_count = COUNT(curve);
    engine.idle_rpm = 800;
    engine.max_rpm = 6000;
    engine.gears = gears;
    engine.gear_count = COUNT(gears);
    engine.reverse = 2.5f;
    engine.final_drive = 4;
    engine.shift_seconds = 0.1f;
    const efSlipCurve tyres = {0.07f, 0.25f, 0.06f, 0.3f, 0.8f};
    const efSuspension suspension = {1.6f, 0.5f, 0.15f, 0.3f};
    def.wheels = wheels;
    def.engine = &engine;
    def.grip = 1.1f;
    def.tyres = tyres;
    def.suspension = suspension;
    def.brake_torque = 4000;
    def.limited_slip = 0.2f;
    def.anti_lock = false;
    def.rolling_resistance = 0.015f;
    OK(efCreateVehicle(car, &def));
    return car;
}

efWorldDef scene_def(void) {
    efWorldDef def = efDefaultWorldDef();
    def.capacities = efDefaultCapacities(256);
    def.tick_rate = 50;
    def.gravity = efMakeVec3(0, -9, 0.1f);
    def.impact_speed = 0.5f;
    def.solver_budget = 50000;
    def.seed = 0x123456789ABC;
    return def;
}

Scene open_scene(const efWorldDef *def) {
    Scene it;
    it.fixture = open_world(def);
    it.world = it.fixture.world;
    efBodyId ground = add_level(it.world);
    add_heap(it.world);
    it.oddity = add_oddity(it.world);
    it.hinge = add_joints(it.world, ground);
    it.car = add_car(it.world);
    efBodyDef lift = dynamic_at(efMakeBox(1, 0.1f, 1), 0, 0.5, -4);
    lift.kind = EF_BODY_KINEMATIC;
    it.lift = add_body(it.world, lift);
    OK(efBody_SetIgnored(it.oddity, it.lift, true));
    efCharacterDef player = efDefaultCharacterDef();
    player.position.z = 5;
    player.radius = 0.35f;
    player.height = 1.7f;
    player.step_height = 0.25f;
    player.max_slope = 0.7f;
    player.mass = 60;
    player.push_force = 400;
    player.gravity_scale = 1.5f;
    player.layer = 5;
    player.mask = 3;
    OK(efCreateCharacter(it.world, &player, &it.player));
    return it;
}

Scene scene_in(const Scene *scene, Fixture fixture) {
    Scene it;
    it.fixture = fixture;
    it.world = fixture.world;
    it.oddity = efLoadBodyId(it.world, efStoreBodyId(scene->oddity));
    it.car = efLoadBodyId(it.world, efStoreBodyId(scene->car));
    it.lift = efLoadBodyId(it.world, efStoreBodyId(scene->lift));
    it.player = efLoadBodyId(it.world, efStoreBodyId(scene->player));
    it.hinge = efLoadJointId(it.world, efStoreJointId(scene->hinge));
    return it;
}

void run_scene(const Scene *scene, uint64_t until) {
    const efControls cruising = {0.9f, 0, 0.2f, 0, false, 0}, braking = {0.9f, 0.3f, 0.2f, 0.1f, true, 2};
    for (uint64_t tick = world_state(scene->world).ticks; tick < until; tick++) {
        OK(efVehicle_Drive(scene->car, tick < 150 ? &cruising : &braking));
        OK(efCharacter_Walk(scene->player, efMakeVec3(0.2f, 0, -1.5f)));
        OK(efBody_MoveTo(scene->lift, efMakePos(0, 0.5, (double)tick / 64 - 4), UPRIGHT));
        OK(efBody_ApplyForce(scene->oddity, efMakeVec3(1, 0, 0), efMakeVec3(0, 0.5f, 0)));
        OK(efBody_ApplyForceAt(scene->oddity, efMakeVec3(0, 1, 0), efMakePos(10, 1, 0)));
        if (tick % 50 == 25) {
            OK(efCharacter_Jump(scene->player, efMakeVec3(0, 4, 0)));
            OK(efBody_ApplyImpulse(scene->oddity, efMakeVec3(0, 9, 0), efMakeVec3(0, 0, 1)));
            OK(efBody_ApplyImpulseAt(scene->oddity, efMakeVec3(1, 0, 0), efMakePos(10, 2, 0)));
            OK(efJoint_SetMotor(scene->hinge, (float)tick / -32, 60));
            efBodyDef shot = dynamic_at(efMakeSphere(0.4f), 0, 9, 0);
            shot.velocity.y = -30;
            add_body(scene->world, shot);
        }
        OK(efWorld_Tick(scene->world));
    }
}
