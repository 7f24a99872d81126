// What the checks share. Each file is both C99 and C++.
#ifndef CHECKS_H
#define CHECKS_H

#include <evenframe.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define NEAR(value, wanted, within) CHECK(fabs((double)(value) - (double)(wanted)) <= (within))
#define OK(call) check_result(call, EF_OK, "", #call, __FILE__, __LINE__)
// The call must fail with this code, and with these words in its message.
#define REFUSED(call, code, words) check_result(call, code, words, #call, __FILE__, __LINE__)

void check_that(bool holds, const char *text, const char *file, int line);
void check_result(efResult result, efResult wanted, const char *words, const char *text, const char *file, int line);

// Memory that ends just where the world does, so that AddressSanitizer sees a step beyond it.
void *allocate_aligned(size_t size);
void *allocate(size_t size);

typedef struct Fixture {
    efWorldId world;
    void *memory;
    size_t size;
} Fixture;

Fixture open_world(const efWorldDef *def);
// With room for 32 bodies, and a floor whose top is at y = 0.
Fixture open_floor(efBodyId *floor_body);
void close_world(Fixture fixture);
uint64_t hash_of(efWorldId world);
efWorldState world_state(efWorldId world);
efBodyState state_of(efBodyId body);
void run(efWorldId world, int ticks);
efBodyDef dynamic_at(efShape shape, double x, double y, double z);
efBodyId add_body(efWorldId world, efBodyDef def);
efJointDef joint_between(efJointKind kind, efBodyId a, efBodyId b, efPos anchor);
// Gives the four wheels of a car their defaults, and returns a vehicle that has them.
efVehicleDef vehicle_with(efWheelDef *wheels);
uint32_t next_random(uint64_t *state);

enum { SCENE_TICKS = 180 };

typedef struct Scene {
    Fixture fixture;
    efWorldId world;
    efBodyId oddity, car, lift, player;
    efJointId hinge;
} Scene;

efWorldDef scene_def(void);
Scene open_scene(const efWorldDef *def);
// The same scene's ids, in another world that has its state.
Scene scene_in(const Scene *scene, Fixture fixture);
// Runs the rules and the ticks until that many have run.
void run_scene(const Scene *scene, uint64_t until);

// A job system of two threads, which take the newest task first.
void start_pool(void);
void stop_pool(void);
efJobSystem pool_jobs(void);

void check_behaviour(void);
void check_determinism(uint64_t rust_hash, const char *rust_export);
void check_jobs(uint64_t rust_hash);
void check_allocations(void);
void check_refusals(void);
void check_mutations(void);

#ifdef __cplusplus
extern "C" {
#endif
// The calls to malloc and its like so far, from any thread and any library.
unsigned long count_mallocs(void);
#ifdef __cplusplus
}
#endif

#endif
