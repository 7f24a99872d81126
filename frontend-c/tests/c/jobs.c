// Job systems, good and bad. None may hang a tick or change a bit.
#include "checks.h"

#include <pthread.h>

typedef enum Stage { FREE, QUEUED, RUNNING, DONE } Stage;

typedef struct Job {
    efTaskCallback task;
    void *context;
    Stage stage;
} Job;

static Job jobs[8];
static pthread_t workers[2];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool stopping;
static unsigned started, enqueued, finished;

static void *work(void *unused) {
    pthread_mutex_lock(&lock);
    started++;
    pthread_cond_broadcast(&changed);
    while (!stopping) {
        Job *job = NULL;
        for (size_t n = 0; n < COUNT(jobs); n++) {
            job = jobs[n].stage == QUEUED ? &jobs[n] : job;
        }
        if (job == NULL) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        job->stage = RUNNING;
        pthread_mutex_unlock(&lock);
        job->task(job->context);
        pthread_mutex_lock(&lock);
        job->stage = DONE;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static void *pool_submit(void *pool, efTaskCallback task, void *context) {
    pthread_mutex_lock(&lock);
    Job *job = (Job *)pool;
    while (job->stage != FREE) {
        job++;
    }
    job->task = task;
    job->context = context;
    job->stage = QUEUED;
    enqueued++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return job;
}

static void pool_wait(const void *pool, void *handle) {
    Job *job = (Job *)handle;
    CHECK(pool == jobs);
    pthread_mutex_lock(&lock);
    while (job->stage != DONE) {
        pthread_cond_wait(&changed, &lock);
    }
    job->stage = FREE;
    finished++;
    pthread_mutex_unlock(&lock);
}

static void *enqueue(efTaskCallback task, void *task_context, void *pool) {
    return pool_submit(pool, task, task_context);
}

static void finish(void *handle, void *pool) {
    pool_wait(pool, handle);
}

efJobSystem pool_jobs(void) {
    void *pool = jobs;

    efJobSystem four_threads = {4, enqueue, finish, pool};
    return four_threads;
}

void start_pool(void) {
    stopping = false;
    started = 0;
    for (size_t n = 0; n < COUNT(workers); n++) {
        CHECK(pthread_create(&workers[n], NULL, work, NULL) == 0);
    }
    // A thread may allocate as it starts, which must be over before any tick is watched.
    pthread_mutex_lock(&lock);
    while (started < COUNT(workers)) {
        pthread_cond_wait(&changed, &lock);
    }
    pthread_mutex_unlock(&lock);
}

void stop_pool(void) {
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    for (size_t n = 0; n < COUNT(workers); n++) {
        CHECK(pthread_join(workers[n], NULL) == 0);
    }
    CHECK(enqueued > 0 && enqueued == finished);
}

static void *run_inline(efTaskCallback task, void *context, void *pool) {
    task(context);
    (void)pool;
    return NULL;
}

static void *wait_for_it(efTaskCallback task, void *context, void *pool) {
    pool_wait(pool, pool_submit(pool, task, context));
    return NULL;
}

static Job kept;

static void *keep(efTaskCallback task, void *context, void *pool) {
    kept.task = task;
    kept.context = context;
    return pool;
}

// cppcheck-suppress constParameter ; the type is the callback's
static void run_when_finished(void *handle, void *pool) {
    CHECK(handle == pool);
    kept.task(kept.context);
}

static void *left_over[3];

// Starts the last tick's task, three times over, and keeps this one's for the next. Nothing finishes them within a tick.
static void *run_a_tick_late(efTaskCallback task, void *context, void *pool) {
    for (size_t n = 0; n < COUNT(left_over); n++) {
        if (left_over[n] != NULL) {
            pool_wait(pool, left_over[n]);
        }
        left_over[n] = pool_submit(pool, kept.task, kept.context);
    }
    keep(task, context, pool);
    return NULL;
}

static efWorldId ticking;

static void *call_back_in(efTaskCallback task, void *context, void *pool) {
    uint64_t hash;
    REFUSED(efWorld_Tick(ticking), EF_ERROR_BUSY, "busy");
    REFUSED(efWorld_GetHash(ticking, &hash), EF_ERROR_BUSY, "busy");
    REFUSED(efDestroyWorld(ticking), EF_ERROR_BUSY, "busy");
    CHECK(efWorld_IsValid(ticking));
    return run_inline(task, context, pool);
}

static void *tick_alone(void *hash) {
    efWorldDef def = scene_def();
    Scene scene = open_scene(&def);
    run_scene(&scene, SCENE_TICKS);
    CHECK(hash_of(scene.world) == *(uint64_t *)hash);
    close_world(scene.fixture);
    return NULL;
}

static void *cast_rays(void *world) {
    efQueryFilter filter = efDefaultQueryFilter();
    for (int n = 0; n < 2000; n++) {
        efHit hit;
        efRay down = efMakeRay(efMakePos(40, 7, n % 40), efMakeVec3(0, -1, 0), 100);
        OK(efWorld_CastRay(*(efWorldId *)world, down, &filter, &hit));
        NEAR(hit.distance, 7, 1e-4);
    }
    return NULL;
}

static void *read_until_closed(void *world) {
    uint64_t hash;
    while (efWorld_IsValid(*(efWorldId *)world)) {
        efResult result = efWorld_GetHash(*(efWorldId *)world, &hash);
        CHECK(result == EF_OK || result == EF_ERROR_BUSY || result == EF_ERROR_STALE_ID);
    }
    return NULL;
}

static void twice_at_once(void *(*call)(void *), void *argument) {
    pthread_t other;
    CHECK(pthread_create(&other, NULL, call, argument) == 0);
    call(argument);
    CHECK(pthread_join(other, NULL) == 0);
}

void check_jobs(uint64_t rust_hash) {
    const efJobSystem systems[] = {
        pool_jobs(),
        {2, NULL, NULL, NULL},
        {64, run_inline, NULL, NULL},
        {4, wait_for_it, finish, jobs},
        {3, keep, NULL, jobs},
        {3, keep, run_when_finished, jobs},
        {2, run_a_tick_late, NULL, jobs},
        {2, call_back_in, NULL, NULL},
        {0, NULL, NULL, NULL},
    };
    start_pool();
    efWorldDef def = scene_def();
    def.jobs = systems[0];
    Scene scene = open_scene(&def);
    ticking = scene.world;
    for (size_t n = 0; n < COUNT(systems); n++) {
        OK(efWorld_SetJobSystem(scene.world, &systems[n]));
        run_scene(&scene, SCENE_TICKS * (n + 1) / COUNT(systems));
    }
    CHECK(hash_of(scene.world) == rust_hash);
    twice_at_once(cast_rays, &scene.world);
    // A reader on another thread makes no change fail.
    pthread_t reader;
    CHECK(pthread_create(&reader, NULL, read_until_closed, &scene.world) == 0);
    run(scene.world, 50);
    close_world(scene.fixture);
    CHECK(pthread_join(reader, NULL) == 0);
    // A task may outlive its world, too.
    kept.task(kept.context);
    for (size_t n = 0; n < COUNT(left_over); n++) {
        pool_wait(jobs, left_over[n]);
    }
    stop_pool();
    twice_at_once(tick_alone, &rust_hash);
}
