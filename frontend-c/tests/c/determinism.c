// Every way of getting to the scene's last tick gives the hash that Rust does.
#include "checks.h"

#include <fenv.h>

static void finishes(const Scene *scene, uint64_t hash) {
    run_scene(scene, SCENE_TICKS);
    CHECK(hash_of(scene->world) == hash);
}

static efBufferSizes sizes_of(efWorldId world) {
    efBufferSizes sizes;
    OK(efWorld_GetBufferSizes(world, &sizes));
    return sizes;
}

static void rolling_back_a_wrong_guess(uint64_t hash) {
    efWorldDef def = scene_def();
    Scene scene = open_scene(&def);
    size_t room = sizes_of(scene.world).max_snapshot, size;
    char *buffer = (char *)allocate(room + 1);
    for (uint64_t tick = 0; tick < SCENE_TICKS; tick += 30) {
        uint64_t before = hash_of(scene.world);
        OK(efWorld_Save(scene.world, buffer + 1, room, &size));
        CHECK(size == sizes_of(scene.world).snapshot);
        efBodyId guess = add_body(scene.world, dynamic_at(efMakeSphere(1), 0, 1, 0));
        OK(efDestroyBody(scene.player));
        run(scene.world, 8);
        CHECK(hash_of(scene.world) != before);
        OK(efWorld_Restore(scene.world, buffer + 1, size));
        CHECK(hash_of(scene.world) == before && efBody_IsValid(scene.player) && !efBody_IsValid(guess));
        run_scene(&scene, tick + 30);
    }
    CHECK(hash_of(scene.world) == hash);
    free(buffer);
    close_world(scene.fixture);
}

static void changing_back_end_and_rounding(uint64_t hash) {
    efWorldDef def = scene_def();
    CHECK(fesetround(FE_UPWARD) == 0);
    Scene scene = open_scene(&def);
    for (int simd = EF_SIMD_WIDEST; simd <= EF_SIMD_AVX512; simd++) {
        efResult result = efWorld_SetSimd(scene.world, (efSimd)simd);
        CHECK(result == EF_OK || (result == EF_ERROR_SYSTEM && simd >= EF_SIMD_AVX2));
        run_scene(&scene, 36 * (uint64_t)(simd + 1));
    }
    CHECK(fegetround() == FE_UPWARD && fesetround(FE_TONEAREST) == 0);
    CHECK(hash_of(scene.world) == hash);
    close_world(scene.fixture);
}

static void copying_and_growing(uint64_t hash) {
    efWorldDef def = scene_def();
    Scene scene = open_scene(&def);
    run_scene(&scene, 120);
    Fixture copy = scene.fixture;
    copy.memory = memcpy(allocate_aligned(copy.size), scene.fixture.memory, copy.size);
    close_world(scene.fixture);
    OK(efResumeWorld(copy.memory, copy.size, &copy.world));
    scene = scene_in(&scene, copy);
    run_scene(&scene, 150);

    efCapacities larger = efDefaultCapacities(300);
    OK(efGetWorldBytes(&larger, &scene.fixture.size));
    scene.fixture.memory = allocate_aligned(scene.fixture.size);
    OK(efWorld_Grow(scene.world, &larger, scene.fixture.memory, scene.fixture.size));
    free(copy.memory);
    CHECK(world_state(scene.world).capacities.bodies == 300);
    finishes(&scene, hash);
    close_world(scene.fixture);
}

static void joining_late(uint64_t hash, const char *rust_export) {
    efWorldDef def = scene_def();
    Scene server = open_scene(&def);
    def.capacities.contacts += 100;
    Scene client = open_scene(&def);
    efBufferSizes sizes = sizes_of(client.world);
    void *base = allocate(sizes.max_export), *delta = allocate(sizes.max_export), *whole = allocate(sizes.max_export);
    void *spare = allocate(sizes.max_snapshot);
    FILE *file = fopen(rust_export, "rb");
    CHECK(file != NULL);
    size_t base_size = fread(base, 1, sizes.max_export, file), delta_size, size;
    fclose(file);

    OK(efWorld_Import(server.world, base, base_size, spare, sizes.max_snapshot));
    CHECK(world_state(server.world).ticks == SCENE_TICKS / 2);
    run_scene(&server, 150);
    OK(efWorld_ExportDelta(server.world, base, base_size, delta, sizes.max_export, &delta_size));
    OK(efWorld_ImportDelta(client.world, base, base_size, delta, delta_size, spare, sizes.max_snapshot));
    finishes(&client, hash);

    OK(efApplyDelta(base, base_size, delta, delta_size, whole, sizes.max_export, &size));
    OK(efWorld_Export(server.world, base, sizes.max_export, &base_size));
    CHECK(size == base_size && memcmp(whole, base, size) == 0);
    free(base);
    free(delta);
    free(whole);
    free(spare);
    close_world(server.fixture);
    close_world(client.fixture);
}

void check_determinism(uint64_t rust_hash, const char *rust_export) {
    efWorldDef def = scene_def();
    Scene scene = open_scene(&def);
    run_scene(&scene, SCENE_TICKS);
    printf("revision %u, hash %016llx\n", efGetSimulationRevision(), (unsigned long long)hash_of(scene.world));
    CHECK(hash_of(scene.world) == rust_hash);
    close_world(scene.fixture);

    rolling_back_a_wrong_guess(rust_hash);
    changing_back_end_and_rounding(rust_hash);
    copying_and_growing(rust_hash);
    joining_late(rust_hash, rust_export);
}
