// Takes the hash that Rust gives the scene, and the export that it wrote half way.
#include "checks.h"

// A fault for AddressSanitizer to find in the library's own code: the buffer is shorter than it is said to be.
static void overstate_a_buffer(void) {
    efWorldDef def = scene_def();
    Scene scene = open_scene(&def);
    efMatrix matrices[2];
    efBodyId *one = (efBodyId *)allocate(sizeof(efBodyId));
    *one = scene.car;
    efWorld_GetMatrices(scene.world, one, 2, 1, efMakeVec3(0, 0, 0), matrices);
    free(one);
    close_world(scene.fixture);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "planted") == 0) {
        overstate_a_buffer();
        return 0;
    }
    CHECK(count == 3);
    CHECK(efGetLastError()[0] == 0);
    uint64_t rust_hash = strtoull(arguments[1], NULL, 16);
    // First, since not even a program's first tick may allocate.
    check_allocations();
    check_determinism(rust_hash, arguments[2]);
    check_jobs(rust_hash);
    check_behaviour();
    check_refusals();
    check_mutations();
    return 0;
}
