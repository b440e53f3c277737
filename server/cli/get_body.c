/* A parallel stream has a maker per thread, which also spreads a bundle's small tensors over the
 * cores. A sequential one has a single maker, which leads a team. */
#include "server/cli/get_body.h"

#include "server/cli/get_output.h"
#include "server/cli/get_progress.h"
#include "server/config/flags.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES ((size_t)1 << 20)
#define SLOTS_PER_MAKER 3

typedef struct {
    char *bytes;
    bool ready;
} slot;

/* Chunk i passes through slot i mod slot_count. */
typedef struct {
    const sb_reply *reply;
    int team;
    uint64_t chunk_count, slot_count, claimed, written;
    slot *slots;
    pthread_mutex_t lock;
    pthread_cond_t chunk_made, slot_freed;
} pipeline;

static size_t chunk_size(const pipeline *line, uint64_t chunk) {
    return SB_MIN(CHUNK_BYTES, line->reply->size - chunk * CHUNK_BYTES);
}

static void make_chunk(const pipeline *line, uint64_t chunk, char *out) {
    size_t size = chunk_size(line, chunk);
    for (size_t done = 0; done < size;) {
        done += sb_reply_read(line->reply, chunk * CHUNK_BYTES + done, size - done, out + done,
                              line->team);
    }
}

static void *make_chunks(void *context) {
    pipeline *line = context;
    pthread_mutex_lock(&line->lock);
    while (line->claimed < line->chunk_count) {
        if (line->claimed == line->written + line->slot_count) {
            pthread_cond_wait(&line->slot_freed, &line->lock);
            continue;
        }
        uint64_t chunk = line->claimed++;
        slot *place = &line->slots[chunk % line->slot_count];
        pthread_mutex_unlock(&line->lock);
        make_chunk(line, chunk, place->bytes);
        pthread_mutex_lock(&line->lock);
        place->ready = true;
        pthread_cond_signal(&line->chunk_made);
    }
    pthread_cond_broadcast(&line->slot_freed);
    pthread_mutex_unlock(&line->lock);
    return NULL;
}

/* Gives up after a second, so that the bar appears during a long replay too. */
static bool await_chunk(pipeline *line, const slot *place) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    pthread_mutex_lock(&line->lock);
    if (!place->ready) {
        pthread_cond_timedwait(&line->chunk_made, &line->lock, &deadline);
    }
    bool ready = place->ready;
    pthread_mutex_unlock(&line->lock);
    return ready;
}

static void write_chunks(pipeline *line) {
    while (line->written < line->chunk_count) {
        slot *place = &line->slots[line->written % line->slot_count];
        if (await_chunk(line, place)) {
            sb_output_write(place->bytes, chunk_size(line, line->written));
            pthread_mutex_lock(&line->lock);
            place->ready = false;
            line->written++;
            pthread_cond_signal(&line->slot_freed);
            pthread_mutex_unlock(&line->lock);
        }
        sb_progress_show((double)line->written / (double)line->chunk_count);
    }
}

void sb_write_body(const sb_reply *reply, int threads) {
    uint64_t chunk_count = (reply->size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    if (!chunk_count) {
        return;
    }
    size_t maker_count = reply->parallel ? SB_MIN((size_t)threads, chunk_count) : 1;
    pipeline line = {.reply = reply,
                     .team = reply->parallel ? 1 : threads,
                     .chunk_count = chunk_count,
                     .slot_count = SLOTS_PER_MAKER * maker_count,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .chunk_made = PTHREAD_COND_INITIALIZER,
                     .slot_freed = PTHREAD_COND_INITIALIZER};
    line.slots = calloc(line.slot_count, sizeof(slot));
    char *buffers = malloc(line.slot_count * CHUNK_BYTES);
    pthread_t *makers = calloc(maker_count, sizeof(pthread_t));
    if (!line.slots || !buffers || !makers) {
        sb_quit(EXIT_FAILURE, "out of memory; try fewer --threads");
    }
    for (size_t i = 0; i < line.slot_count; i++) {
        line.slots[i].bytes = buffers + i * CHUNK_BYTES;
    }
    for (size_t i = 0; i < maker_count; i++) {
        int failure = pthread_create(&makers[i], NULL, make_chunks, &line);
        if (failure) {
            sb_quit(EXIT_FAILURE, "cannot start a thread: %s", strerror(failure));
        }
    }
    write_chunks(&line);
    for (size_t i = 0; i < maker_count; i++) {
        pthread_join(makers[i], NULL);
    }
    free(makers);
    free(buffers);
    free(line.slots);
}
