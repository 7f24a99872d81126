// No malloc in a tick, nor in the rest of a frame, and the counter does see one.
#include "checks.h"

static void whole_frame(const Scene *scene, void *buffer, void *spare, size_t room) {
    static efBodyTransform transforms[256];
    static efContactEvent contacts[2048];
    static efHit hits[64];
    size_t size, count;
    OK(efWorld_Save(scene->world, buffer, room, &size));
    OK(efDestroyBody(add_body(scene->world, dynamic_at(efMakeSphere(1), 0, 1, 0))));
    OK(efWorld_Restore(scene->world, buffer, size));
    uint64_t ticks = world_state(scene->world).ticks;
    run_scene(scene, ticks + 1);

    OK(efWorld_GetTransforms(scene->world, transforms, COUNT(transforms), &count));
    OK(efWorld_GetContactEvents(scene->world, EF_ONGOING, contacts, COUNT(contacts), &count));
    efQueryFilter filter = efDefaultQueryFilter();
    filter.except = &scene->player;
    filter.except_count = 1;
    efRay down = efMakeRay(efMakePos(0, 20, 0.5), efMakeVec3(0, -1, 0), 100);
    OK(efWorld_CastRayThrough(scene->world, down, &filter, hits, COUNT(hits), &count));
    REFUSED(efBody_SetKind(scene->player, EF_BODY_DYNAMIC), EF_ERROR_INVALID_ARGUMENT, "efCharacter_SetDef");
    if (ticks % 20 == 0) {
        OK(efWorld_Export(scene->world, buffer, room, &size));
        OK(efWorld_Import(scene->world, buffer, size, spare, room));
    }
}

static unsigned long mallocs_in_frames(efJobSystem jobs, int frames) {
    efWorldDef def = scene_def();
    def.jobs = jobs;
    Scene scene = open_scene(&def);
    efBufferSizes sizes;
    OK(efWorld_GetBufferSizes(scene.world, &sizes));
    void *buffer = allocate(sizes.max_export), *spare = allocate(sizes.max_export);
    unsigned long before = count_mallocs();
    for (int frame = 0; frame < frames; frame++) {
        whole_frame(&scene, buffer, spare, sizes.max_export);
    }
    unsigned long during = count_mallocs() - before;
    free(buffer);
    free(spare);
    close_world(scene.fixture);
    return during;
}

static void *planted(efTaskCallback task, void *context, void *user) {
    free(allocate(1));
    task(context);
    return user;
}

// The library allocates for a compound of more than 256 parts, and for nothing else without threads of its own.
static unsigned long mallocs_in_a_world_with_a_compound_of(size_t count) {
    static efPlacedShape parts[257];
    for (size_t n = 0; n < count; n++) {
        parts[n] = efPlaceShape(efMakeSphere(1), efMakePos((double)n, 0, 0));
    }
    efWorldDef def = scene_def();
    Fixture it;
    OK(efGetWorldBytes(&def.capacities, &it.size));
    it.memory = allocate_aligned(it.size);
    efShapeId compound;
    unsigned long before = count_mallocs();
    OK(efCreateWorld(&def, it.memory, it.size, &it.world));
    OK(efCreateCompound(it.world, parts, count, &compound));
    close_world(it);
    return count_mallocs() - before;
}

void check_allocations(void) {
    const efJobSystem alone = {1, NULL, NULL, NULL}, own = {2, NULL, NULL, NULL}, leaky = {2, planted, NULL, NULL};
    CHECK(mallocs_in_frames(alone, SCENE_TICKS) == 0);
    CHECK(mallocs_in_frames(own, 60) == 0);
    start_pool();
    CHECK(mallocs_in_frames(pool_jobs(), 60) == 0);
    stop_pool();
    CHECK(mallocs_in_a_world_with_a_compound_of(256) == 0);

    CHECK(mallocs_in_frames(leaky, 3) == 3);
    CHECK(mallocs_in_a_world_with_a_compound_of(257) == 1);
    puts("no malloc in 300 frames, and the planted ones were counted");
}
