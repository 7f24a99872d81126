#include <evenframe.h>
#include <stdio.h>
#include <stdlib.h>

static void check(efResult result) {
    if (result != EF_OK) {
        fprintf(stderr, "%s\n", efGetLastError());
        exit(1);
    }
}

int main(void) {
    efWorldDef def = efDefaultWorldDef();
    size_t size;
    check(efGetWorldBytes(&def.capacities, &size));
    void *block = malloc(size + EF_ALIGNMENT);
    efWorldId world;
    check(efCreateWorld(&def, efAlignMemory(block), size, &world));

    efBodyId ground, ball;
    efBodyDef body = efDefaultBodyDef();
    body.shape = efMakeBox(10, 1, 10);
    body.position = efMakePos(0, -1, 0);
    check(efCreateBody(world, &body, &ground));
    body.kind = EF_BODY_DYNAMIC;
    body.shape = efMakeSphere(0.5f);
    body.position = efMakePos(0, 3, 0);
    check(efCreateBody(world, &body, &ball));

    for (int tick = 0; tick < 120; tick++) {
        check(efWorld_Tick(world));
    }
    efBodyState state;
    check(efBody_GetState(ball, &state));
    printf("The ball rests at %.2f m\n", state.position.y);

    check(efDestroyWorld(world));
    free(block);
    return 0;
}
