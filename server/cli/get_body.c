#include "server/cli/get_body.h"

#include "core/platform/system.h"
#include "server/cli/bar.h"
#include "server/cli/get_output.h"
#include "server/config/quit.h"
#include "server/system/system.h"

#define CHUNK_BYTES_PER_THREAD (512 << 10)
#define CHUNKS_PER_WORKER 3

typedef struct {
    char *bytes;
    size_t filled; /* or SB_READ_FAILED */
} chunk;

/* Workers begin the chunks in order, as far ahead of the writer as the ring is long. */
static struct {
    sb_mutex lock;
    sb_condition has_room, has_bytes;
    sb_thread *workers;
    chunk *ring;
    size_t depth, chunk_bytes;
    int team;
    sb_body *body;
    uint64_t offset, total;
    uint64_t begun, written; /* in chunks */
} work = {.lock = SB_NEW_MUTEX, .has_room = SB_NEW_CONDITION, .has_bytes = SB_NEW_CONDITION};

static void require_memory(bool had) {
    if (!had) {
        sb_quit(EXIT_FAILURE, "out of memory; try fewer --threads");
    }
}

/* 0 past the end. */
static size_t size_of_chunk(uint64_t index) {
    uint64_t start = index * work.chunk_bytes;
    return start < work.total ? (size_t)SB_MIN(work.chunk_bytes, work.total - start) : 0;
}

/* A slow chunk is handed over as it grows, since only a failed write shows that a reader has left.
 * It is entered and left with the lock. */
static void fill_chunk(uint64_t index) {
    chunk *piece = &work.ring[index % work.depth];
    sb_body *body = work.body;
    uint64_t start = work.offset + index * work.chunk_bytes;
    for (size_t size = size_of_chunk(index), filled = 0; filled < size;) {
        sb_mutex_unlock(&work.lock);
        size_t got =
            sb_body_read(body, start + filled, size - filled, piece->bytes + filled, work.team);
        sb_mutex_lock(&work.lock);
        piece->filled = filled = got == SB_READ_FAILED ? got : filled + got;
        if (index == work.written) {
            sb_condition_wake_one(&work.has_bytes);
        }
    }
}

/* Workers last as long as the process. */
static void fill_chunks(void *unused) {
    (void)unused;
    sb_become_batch_thread();
    sb_mutex_lock(&work.lock);
    for (;;) {
        if (size_of_chunk(work.begun) && work.begun - work.written < work.depth) {
            fill_chunk(work.begun++);
        } else {
            sb_condition_wait(&work.has_room, &work.lock);
        }
    }
}

/* A parallel body has a worker per thread, which also spreads a bundle's small tensors over the
 * cores. A sequential one has a single worker, which leads a team. The first body decides. */
static void start_workers(const sb_body *body, int threads) {
    int workers = body->parallel ? threads : 1;
    work.team = body->parallel ? 1 : threads;
    work.depth = (size_t)workers * CHUNKS_PER_WORKER;
    work.chunk_bytes = (size_t)work.team * CHUNK_BYTES_PER_THREAD;
    work.ring = calloc(work.depth, sizeof *work.ring);
    char *space = malloc(work.depth * work.chunk_bytes + SB_CACHE_LINE);
    work.workers = calloc((size_t)workers, sizeof *work.workers);
    require_memory(work.workers && work.ring && space);
    for (size_t i = 0; i < work.depth; i++) {
        work.ring[i].bytes = space + -(uintptr_t)space % SB_CACHE_LINE + i * work.chunk_bytes;
    }
    for (int i = 0; i < workers; i++) {
        work.workers[i].run = fill_chunks;
        if (!sb_thread_start(&work.workers[i])) {
            sb_quit(EXIT_FAILURE, "cannot start as many --threads");
        }
    }
}

/* It is entered and left with the lock. */
static void write_chunk(const chunk *piece, size_t size) {
    for (size_t taken = 0, filled; taken < size; taken = filled) {
        if (piece->filled == taken) {
            sb_condition_wait(&work.has_bytes, &work.lock);
        }
        filled = piece->filled;
        sb_mutex_unlock(&work.lock);
        require_memory(filled != SB_READ_FAILED);
        sb_output_write(piece->bytes + taken, filled - taken);
        sb_bar_advance(filled - taken);
        sb_mutex_lock(&work.lock);
    }
}

void sb_write_body(sb_body *body, uint64_t offset, uint64_t total, int threads) {
    if (!work.ring) {
        start_workers(body, threads);
    }
    sb_mutex_lock(&work.lock);
    work.body = body;
    work.offset = offset;
    work.total = total;
    work.begun = work.written = 0;
    (size_of_chunk(1) ? sb_condition_wake_all : sb_condition_wake_one)(&work.has_room);
    for (size_t size; (size = size_of_chunk(work.written)); work.written++) {
        chunk *piece = &work.ring[work.written % work.depth];
        write_chunk(piece, size);
        piece->filled = 0;
        sb_condition_wake_one(&work.has_room);
    }
    sb_mutex_unlock(&work.lock);
}
