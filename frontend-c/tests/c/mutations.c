// Damages good definitions at random. Each is refused and changes nothing, or is taken and ticks to finite places.
#include "checks.h"

static uint64_t seed;

// Sets one or two words of the bytes to awkward values. They must hold no pointer and no count.
static void damage(void *start, size_t size) {
    const float awkward[] = {0, -0.0f, 1, -1, 1e-40f, 1e-6f, 999, 1e6f, 3e38f, NAN, INFINITY, -INFINITY, EF_UNSET};
    for (uint32_t left = 1 + next_random(&seed) % 2; left > 0; left--) {
        uint32_t word = next_random(&seed), choice = next_random(&seed) % (uint32_t)(COUNT(awkward) + 4);
        if (choice < COUNT(awkward)) {
            memcpy(&word, &awkward[choice], 4);
        } else if (choice % 2 == 0) {
            word %= 8;
        }
        memcpy((char *)start + next_random(&seed) % (size / 4) * 4, &word, 4);
    }
}

#define DAMAGE(whole) damage(&(whole), sizeof(whole))
#define DAMAGE_FROM(def, type, field) damage((char *)&(def) + offsetof(type, field), sizeof(def) - offsetof(type, field))

static efResult make_a_damaged_call(efWorldId world, efBodyId floor_body, efBodyId crate) {
    efBodyDef body = dynamic_at(efMakeCapsule(0.3f, 0.2f), 0, 1.5, 0);
    efColliderDef collider = efDefaultColliderDef();
    collider.shape = efMakeCone(0.5f, 0.5f);
    efJointDef joint = joint_between((efJointKind)(next_random(&seed) % 6), floor_body, crate, body.position);
    efCharacterDef character = efDefaultCharacterDef();
    efWheelDef wheels[4];
    efVehicleDef vehicle = vehicle_with(wheels);
    efPlacedShape placed = efPlaceShape(efMakeBox(1, 1, 1), efMakePos(0, 9, 0));
    efRay ray = efMakeRay(placed.position, efMakeVec3(0, -1, 0), 99);
    efQueryFilter filter = efDefaultQueryFilter();
    efBodyId new_body;
    efColliderId new_collider;
    efJointId new_joint;
    efHit hit;
    switch (next_random(&seed) % 11) {
    case 0: DAMAGE(body); return efCreateBody(world, &body, &new_body);
    case 1: DAMAGE(body); return efBody_SetDef(crate, &body);
    case 2: DAMAGE(collider); return efCreateCollider(crate, &collider, &new_collider);
    case 3: damage(&joint, offsetof(efJointDef, drive)); return efCreateJoint(world, &joint, &new_joint);
    case 4: DAMAGE_FROM(joint, efJointDef, cone); return efCreateJoint(world, &joint, &new_joint);
    case 5: DAMAGE(character); return efCreateCharacter(world, &character, &new_body);
    case 6: DAMAGE(wheels); return efCreateVehicle(crate, &vehicle);
    case 7: DAMAGE_FROM(vehicle, efVehicleDef, grip); return efCreateVehicle(crate, &vehicle);
    case 8: DAMAGE(placed); return efWorld_CastShape(world, &placed, ray.direction, 99, &filter, &hit);
    case 9: DAMAGE(ray); return efWorld_CastRay(world, ray, &filter, &hit);
    default: DAMAGE(crate); return efBody_ApplyImpulse(crate, ray.direction, ray.direction);
    }
}

void check_mutations(void) {
    const char *round = getenv("EVENFRAME_ROUND");
    seed = round == NULL ? 0 : strtoull(round, NULL, 10);
    efBodyId floor_body;
    Fixture it = open_floor(&floor_body);
    efBodyId crate = add_body(it.world, dynamic_at(efMakeBox(2, 0.3f, 0.9f), 0, 0.65, 0));
    static char start[1 << 16];
    size_t size, count, taken = 0, cases = 20000;
    OK(efWorld_Save(it.world, start, sizeof start, &size));
    uint64_t before = hash_of(it.world);
    for (size_t n = 0; n < cases; n++) {
        efResult result = make_a_damaged_call(it.world, floor_body, crate);
        CHECK(result != EF_ERROR_INTERNAL);
        if (result != EF_OK) {
            CHECK(hash_of(it.world) == before);
            continue;
        }
        taken++;
        run(it.world, 2);
        efBodyTransform all[3];
        OK(efWorld_GetTransforms(it.world, all, COUNT(all), &count));
        for (size_t body = 0; body < count; body++) {
            CHECK(isfinite(all[body].position.x + all[body].position.y + all[body].position.z + all[body].rotation.w));
        }
        OK(efWorld_Restore(it.world, start, size));
    }
    printf("%lu of %lu damaged calls were refused\n", (unsigned long)(cases - taken), (unsigned long)cases);
    CHECK(taken > cases / 10 && taken < cases * 9 / 10);
    close_world(it);
}
