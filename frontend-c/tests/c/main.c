// Takes the hash that Rust gives the scene, and the export that it wrote half way.
#include "checks.h"

// A fault for AddressSanitizer to find in the library's own code: a write to a result that has been freed.
static void give_a_freed_result(void) {
    efBodyId floor_body;
    Fixture it = open_floor(&floor_body), gone = open_floor(&floor_body);
    close_world(gone);
    efWorld_GetHash(it.world, (uint64_t *)gone.memory);
    close_world(it);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "planted") == 0) {
        give_a_freed_result();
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
