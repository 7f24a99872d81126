// Guesses a player's input, learns eight ticks later that the guess was wrong, and runs those ticks again.
#include <evenframe.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEPT = 8, TICKS = 60, TURN = TICKS - KEPT };

static void check(efResult result) {
    if (result != EF_OK) {
        fprintf(stderr, "%s\n", efGetLastError());
        exit(1);
    }
}

static void advance(efWorldId world, efBodyId player, float speed) {
    check(efCharacter_Walk(player, efMakeVec3(speed, 0, 0)));
    check(efWorld_Tick(world));
}

static double place_of(efBodyId player) {
    efCharacterState state;
    check(efCharacter_GetState(player, &state));
    return state.position.x;
}

int main(void) {
    efWorldDef def = efDefaultWorldDef();
    def.capacities = efDefaultCapacities(16);
    size_t size;
    check(efGetWorldBytes(&def.capacities, &size));
    void *block = malloc(size + EF_ALIGNMENT);
    efWorldId world;
    check(efCreateWorld(&def, efAlignMemory(block), size, &world));

    efBodyId ground, player;
    efBodyDef body = efDefaultBodyDef();
    body.shape = efMakeBox(10, 1, 10);
    body.position = efMakePos(0, -1, 0);
    check(efCreateBody(world, &body, &ground));
    efCharacterDef character = efDefaultCharacterDef();
    check(efCreateCharacter(world, &character, &player));

    efBufferSizes sizes;
    check(efWorld_GetBufferSizes(world, &sizes));
    size_t room = sizes.max_snapshot;
    char *ring = (char *)calloc(KEPT, room);

    for (size_t tick = 0; tick < TICKS; tick++) {
        // Before each tick:
        check(efWorld_Save(world, ring + tick % KEPT * room, room, &size));

        advance(world, player, 3);
    }
    printf("The guess was %.1f m\n", place_of(player));

    size_t wrong = TURN;
    // When the input for a tick turns out otherwise:
    check(efWorld_Restore(world, ring + wrong % KEPT * room, room));

    for (size_t tick = wrong; tick < TICKS; tick++) {
        check(efWorld_Save(world, ring + tick % KEPT * room, room, &size));
        advance(world, player, -3);
    }
    printf("The player is at %.1f m\n", place_of(player));

    check(efDestroyWorld(world));
    free(ring);
    free(block);
    return 0;
}
