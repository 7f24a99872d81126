// Counts allocations, by standing in front of glibc's allocator or by hooking AddressSanitizer's.
#include "checks.h"

#include <errno.h>

static unsigned long mallocs;

static void count_one(void) {
    __atomic_fetch_add(&mallocs, 1, __ATOMIC_RELAXED);
}

unsigned long count_mallocs(void) {
    return __atomic_load_n(&mallocs, __ATOMIC_RELAXED);
}

#ifdef __SANITIZE_ADDRESS__

void __sanitizer_malloc_hook(const volatile void *block, size_t size);

void __sanitizer_malloc_hook(const volatile void *block, size_t size) {
    (void)block;
    (void)size;
    count_one();
}

#else

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *memalign(size_t alignment, size_t size);
void *aligned_alloc(size_t alignment, size_t size);

void *malloc(size_t size) {
    count_one();
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    count_one();
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    count_one();
    return __libc_realloc(block, size);
}

void *memalign(size_t alignment, size_t size) {
    count_one();
    return __libc_memalign(alignment, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = memalign(alignment, size);
    return *block == NULL ? ENOMEM : 0;
}

#endif
