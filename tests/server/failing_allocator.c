/* For LD_PRELOAD: makes chosen allocations fail, and counts the blocks in use. A test steers it
 * through the file that FAILING_ALLOCATOR names, which both processes map. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void glibc_free(void *block) __asm__("__libc_free");

typedef struct {
    atomic_llong calls;                       /* so far */
    atomic_llong first_failing, last_failing; /* counted from 1 */
    atomic_llong blocks;
} controls;

static controls before_mapping;
static controls *shared = &before_mapping;

__attribute__((constructor)) static void map_controls(void) {
    const char *path = getenv("FAILING_ALLOCATOR");
    int fd = path ? open(path, O_RDWR) : -1;
    void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED) {
        abort();
    }
    close(fd);
    shared = mapped;
}

static bool fails(void) {
    long long call = ++shared->calls;
    if (call < shared->first_failing || call > shared->last_failing) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    shared->blocks += block != NULL;
    return block;
}

void *malloc(size_t size) {
    return fails() ? NULL : counted(glibc_malloc(size));
}

void *calloc(size_t count, size_t size) {
    return fails() ? NULL : counted(glibc_calloc(count, size));
}

void *realloc(void *block, size_t size) {
    if (!block) {
        return malloc(size);
    }
    if (size == 0) {
        free(block);
        return NULL;
    }
    return fails() ? NULL : glibc_realloc(block, size);
}

void *memalign(size_t alignment, size_t size) {
    return fails() ? NULL : counted(glibc_memalign(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

void free(void *block) {
    shared->blocks -= block != NULL;
    glibc_free(block);
}
