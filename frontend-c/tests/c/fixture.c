// Failing a check, and setting up the worlds that the checks use.
#include "checks.h"

void check_that(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
        exit(1);
    }
}

void check_result(efResult result, efResult wanted, const char *words, const char *text, const char *file, int line) {
    if (result != wanted || strstr(efGetLastError(), words) == NULL) {
        fprintf(stderr, "%s:%d: %s gave %d and \"%s\", not %d and \"%s\"\n", file, line, text, (int)result,
                efGetLastError(), (int)wanted, words);
        exit(1);
    }
}

void *allocate_aligned(size_t size) {
    void *memory = NULL;
    CHECK(posix_memalign(&memory, EF_ALIGNMENT, size) == 0);
    return memory;
}

void *allocate(size_t size) {
    void *memory = malloc(size);
    CHECK(memory != NULL);
    return memory;
}

Fixture open_world(const efWorldDef *def) {
    Fixture it;
    OK(efGetWorldBytes(&def->capacities, &it.size));
    it.memory = allocate_aligned(it.size);
    OK(efCreateWorld(def, it.memory, it.size, &it.world));
    return it;
}

Fixture open_floor(efBodyId *floor_body) {
    efWorldDef def = efDefaultWorldDef();
    def.capacities = efDefaultCapacities(32);
    Fixture it = open_world(&def);
    efBodyDef body = efDefaultBodyDef();
    body.shape = efMakeBox(100, 1, 100);
    body.position.y = -1;
    *floor_body = add_body(it.world, body);
    return it;
}

void close_world(Fixture fixture) {
    OK(efDestroyWorld(fixture.world));
    free(fixture.memory);
}

uint64_t hash_of(efWorldId world) {
    uint64_t hash;
    OK(efWorld_GetHash(world, &hash));
    return hash;
}

efWorldState world_state(efWorldId world) {
    efWorldState state;
    OK(efWorld_GetState(world, &state));
    return state;
}

efBodyState state_of(efBodyId body) {
    efBodyState state;
    OK(efBody_GetState(body, &state));
    return state;
}

void run(efWorldId world, int ticks) {
    for (int tick = 0; tick < ticks; tick++) {
        OK(efWorld_Tick(world));
    }
}

efBodyDef dynamic_at(efShape shape, double x, double y, double z) {
    efBodyDef def = efDefaultBodyDef();
    def.kind = EF_BODY_DYNAMIC;
    def.shape = shape;
    def.position = efMakePos(x, y, z);
    return def;
}

efBodyId add_body(efWorldId world, efBodyDef def) {
    efBodyId body;
    OK(efCreateBody(world, &def, &body));
    return body;
}

efJointDef joint_between(efJointKind kind, efBodyId a, efBodyId b, efPos anchor) {
    efJointDef def = efDefaultJointDef(kind);
    def.a = a;
    def.b = b;
    def.anchor = anchor;
    return def;
}

efVehicleDef vehicle_with(efWheelDef *wheels) {
    for (int n = 0; n < 4; n++) {
        wheels[n] = efDefaultWheelDef();
        wheels[n].position = efMakeVec3(n < 2 ? 1.3f : -1.3f, -0.3f, n % 2 == 0 ? 0.8f : -0.8f);
        wheels[n].steers = n < 2;
        wheels[n].driven = n >= 2;
    }
    efVehicleDef def = efDefaultVehicleDef();
    def.wheels = wheels;
    def.wheel_count = 4;
    return def;
}

uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}
