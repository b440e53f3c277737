#include "server/work/producer.h"

#include <stdlib.h>

#define CHUNK_BYTES_PER_THREAD (512 << 10)
#define LEAST_CHUNK_BYTES (128 << 10)
#define SEQUENTIAL_DEPTH 2 /* one chunk is filled while the other is taken */

typedef struct chunk {
    sb_job job; /* first, so that a job leads back to its chunk */
    STAILQ_ENTRY(chunk) link;
    sb_producer *producer;
    sb_claim claim;
    uint64_t offset;
    size_t capacity, size, taken;
    size_t last_read; /* what the last job added to `size`, or SB_READ_FAILED */
    bool is_complete;
    char *bytes; /* aligned, within `space` */
    char space[];
} chunk;

struct sb_producer {
    sb_producer_order order;
    STAILQ_HEAD(, chunk) chunks;
    size_t chunk_count, filling;
    uint64_t next_offset, turns;
    bool failed;
};

static _Atomic uint64_t producer_count;

static void on_filled(sb_job *job);

static void fill(sb_job *job) {
    chunk *piece = (chunk *)job;
    const sb_producer_order *order = &piece->producer->order;
    piece->last_read =
        sb_body_read(order->body, order->offset + piece->offset + piece->size,
                     piece->capacity - piece->size, piece->bytes + piece->size, sb_pool.team);
}

static void submit(chunk *piece) {
    sb_producer *producer = piece->producer;
    producer->filling++;
    piece->job.line = sb_line_after(producer->turns++);
    sb_jobs_submit(producer->order.jobs, &piece->job);
}

/* When others hold all of the budget, a producer still gets one small chunk. */
static bool add_chunk(sb_producer *producer) {
    const sb_producer_order *order = &producer->order;
    uint64_t share = order->budget->limit / producer_count / order->depth;
    uint64_t wanted = SB_MIN(share, (uint64_t)sb_pool.team * CHUNK_BYTES_PER_THREAD);
    wanted -= wanted % LEAST_CHUNK_BYTES;
    sb_claim claim = {0};
    if (!wanted || !sb_claim_set(&claim, order->budget, wanted)) {
        if (producer->chunk_count > 0) {
            return false;
        }
        wanted = LEAST_CHUNK_BYTES;
    }
    size_t capacity = SB_MIN(wanted, order->size - producer->next_offset);
    chunk *piece = malloc(sizeof *piece + SB_CACHE_LINE + capacity);
    if (!piece) {
        sb_claim_release(&claim);
        return false;
    }
    *piece = (chunk){
        .job = {.run = fill, .done = on_filled, .unwanted = order->unwanted, .kind = SB_JOB_BULK},
        .producer = producer,
        .claim = claim,
        .offset = producer->next_offset,
        .capacity = capacity,
        .bytes = piece->space + (-(uintptr_t)piece->space % SB_CACHE_LINE),
    };
    STAILQ_INSERT_TAIL(&producer->chunks, piece, link);
    producer->chunk_count++;
    producer->next_offset += capacity;
    submit(piece);
    return true;
}

static void refill(sb_producer *producer) {
    while (!producer->failed && producer->next_offset < producer->order.size &&
           producer->chunk_count < producer->order.depth &&
           (producer->order.body->parallel || producer->filling == 0) && add_chunk(producer)) {
    }
}

static void remove_first(sb_producer *producer) {
    chunk *piece = STAILQ_FIRST(&producer->chunks);
    STAILQ_REMOVE_HEAD(&producer->chunks, link);
    producer->chunk_count--;
    sb_claim_release(&piece->claim);
    free(piece);
}

static void carry_on(sb_producer *producer, chunk *piece) {
    if (piece->last_read == SB_READ_FAILED) {
        producer->failed = true; /* the chunk is never complete, so the body ends there */
        return;
    }
    /* A read may stop short. In a parallel body the next chunk is under way already, so this one
     * must be filled. In any other, the next begins where this one stopped. */
    piece->size += piece->last_read;
    if (piece->size < (producer->order.body->parallel ? piece->capacity : 1)) {
        submit(piece);
        return;
    }
    piece->is_complete = true;
    producer->next_offset -= piece->capacity - piece->size;
    refill(producer);
}

static void on_filled(sb_job *job) {
    chunk *piece = (chunk *)job;
    sb_producer *producer = piece->producer;
    bool made_bytes = piece->last_read > 0;
    producer->filling--;
    if (!*producer->order.unwanted) {
        carry_on(producer, piece);
    }
    producer->order.after_job(producer->order.context, made_bytes); /* it may free the producer */
}

sb_producer *sb_producer_start(const sb_producer_order *order) {
    sb_producer *producer = malloc(sizeof *producer);
    if (!producer) {
        return NULL;
    }
    producer_count++;
    *producer = (sb_producer){.order = *order};
    producer->order.depth = order->body->parallel ? order->depth : SEQUENTIAL_DEPTH;
    STAILQ_INIT(&producer->chunks);
    refill(producer);
    if (producer->next_offset < order->size && producer->chunk_count == 0) {
        sb_producer_free(producer);
        return NULL;
    }
    return producer;
}

/* A slow chunk is handed over as it grows, since only a failed write shows that a client has left.
 * Its job writes past `size` meanwhile. */
size_t sb_producer_peek(const sb_producer *producer, const char **bytes) {
    const chunk *piece = STAILQ_FIRST(&producer->chunks);
    if (!piece) {
        return 0;
    }
    *bytes = piece->bytes + piece->taken;
    return piece->size - piece->taken;
}

void sb_producer_consume(sb_producer *producer, size_t size) {
    chunk *piece = STAILQ_FIRST(&producer->chunks);
    piece->taken += size;
    if (piece->is_complete && piece->taken == piece->size) {
        remove_first(producer);
        refill(producer);
    }
}

bool sb_producer_is_working(const sb_producer *producer) {
    return producer && producer->filling > 0;
}

void sb_producer_free(sb_producer *producer) {
    if (!producer) {
        return;
    }
    while (producer->chunk_count > 0) {
        remove_first(producer);
    }
    producer_count--;
    free(producer);
}
