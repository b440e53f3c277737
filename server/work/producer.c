#include "server/work/producer.h"

#include "server/http/metrics.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES_PER_THREAD (512 << 10)
#define LEAST_CHUNK_BYTES (128 << 10)
#define MOST_FILLING 4 /* one loop cannot send faster than this many workers fill */
#define CACHE_LINE 64

typedef struct chunk {
    sb_job job; /* first, so that a job leads back to its chunk */
    STAILQ_ENTRY(chunk) link;
    sb_ring *ring;
    sb_claim claim;
    uint64_t offset;
    size_t capacity, size, sent;
    bool ready;
    char *bytes; /* aligned, within `space` */
    char space[];
} chunk;

struct sb_ring {
    sb_exchange *exchange;
    STAILQ_HEAD(, chunk) chunks;
    size_t chunk_count, filling;
    uint64_t next_offset;
};

static void on_filled(sb_job *job);

static void fill(sb_job *job) {
    chunk *piece = (chunk *)job;
    piece->size = sb_reply_read(&piece->ring->exchange->reply, piece->offset, piece->capacity,
                                piece->bytes, sb_pool.team);
}

static void submit(chunk *piece) {
    sb_exchange *exchange = piece->ring->exchange;
    exchange->references++;
    piece->ring->filling++;
    sb_pool_submit(exchange->loop, &piece->job);
}

/* Streams divide the budget evenly. When others hold it all, a stream still gets one chunk. */
static bool add_chunk(sb_ring *ring, size_t depth) {
    const sb_reply *reply = &ring->exchange->reply;
    uint64_t share = sb_budgets.buffer_bytes.limit / sb_budgets.streams.used / depth;
    uint64_t wanted = SB_MIN(share, (uint64_t)sb_pool.team * CHUNK_BYTES_PER_THREAD);
    wanted -= wanted % LEAST_CHUNK_BYTES;
    sb_claim claim = {0};
    if (!wanted || !sb_claim_raise(&claim, &sb_budgets.buffer_bytes, wanted)) {
        if (ring->chunk_count > 0) {
            return false;
        }
        wanted = LEAST_CHUNK_BYTES;
    }
    size_t capacity = SB_MIN(wanted, reply->size - ring->next_offset);
    chunk *piece = malloc(sizeof *piece + CACHE_LINE + capacity);
    if (!piece) {
        sb_claim_release(&claim);
        return false;
    }
    *piece = (chunk){
        .job = {.run = fill,
                .done = on_filled,
                .unwanted = &ring->exchange->abandoned,
                .kind = SB_JOB_BULK},
        .ring = ring,
        .claim = claim,
        .offset = ring->next_offset,
        .capacity = capacity,
        .bytes = piece->space + (-(uintptr_t)piece->space % CACHE_LINE),
    };
    STAILQ_INSERT_TAIL(&ring->chunks, piece, link);
    ring->chunk_count++;
    ring->next_offset += capacity;
    submit(piece);
    return true;
}

static void refill(sb_ring *ring) {
    const sb_reply *reply = &ring->exchange->reply;
    size_t at_once = reply->parallel ? SB_MIN(sb_pool.workers, MOST_FILLING) : 1;
    size_t depth = at_once + 1;
    while (ring->next_offset < reply->size && ring->chunk_count < depth &&
           (reply->parallel || ring->filling == 0) && add_chunk(ring, depth)) {
    }
}

static void remove_first(sb_ring *ring) {
    chunk *piece = STAILQ_FIRST(&ring->chunks);
    STAILQ_REMOVE_HEAD(&ring->chunks, link);
    ring->chunk_count--;
    sb_claim_release(&piece->claim);
    free(piece);
}

static void carry_on(sb_ring *ring, chunk *piece) {
    sb_exchange *exchange = ring->exchange;
    /* With nothing to send, as during a replay, no failed write would tell of a client's leaving.
     */
    if (piece->size == 0 && exchange->connection->has_left) {
        exchange->abandoned = true;
    }
    if (exchange->abandoned) {
        sb_connection_resume(exchange->connection);
    } else if (piece->size == 0) {
        submit(piece);
    } else {
        piece->ready = true;
        ring->next_offset -= piece->capacity - piece->size; /* a sequential read may stop short */
        refill(ring);
        if (piece == STAILQ_FIRST(&ring->chunks)) {
            sb_connection_resume(exchange->connection);
        }
    }
}

static void on_filled(sb_job *job) {
    chunk *piece = (chunk *)job;
    sb_exchange *exchange = piece->ring->exchange;
    piece->ring->filling--;
    if (exchange->connection) {
        carry_on(piece->ring, piece);
    }
    sb_exchange_release(exchange);
}

bool sb_ring_start(sb_exchange *exchange) {
    sb_ring *ring = malloc(sizeof *ring);
    if (!ring) {
        return false;
    }
    *ring = (sb_ring){.exchange = exchange};
    STAILQ_INIT(&ring->chunks);
    exchange->ring = ring;
    refill(ring);
    return ring->chunk_count > 0;
}

ssize_t sb_ring_read(void *context, uint64_t position, char *out, size_t size) {
    (void)position;
    sb_ring *ring = context;
    sb_exchange *exchange = ring->exchange;
    chunk *piece = STAILQ_FIRST(&ring->chunks);
    if (!piece || exchange->abandoned) {
        /* After an error from a resumed reader, version 0.9.75 holds on to the socket until its
         * timeout. A write that fails, as this byte's must, frees it at once. */
        sb_connection_drop(exchange->connection);
        return 1;
    }
    if (!piece->ready) {
        sb_connection_suspend(exchange->connection);
        return 0;
    }
    size = SB_MIN(size, piece->size - piece->sent);
    memcpy(out, piece->bytes + piece->sent, size);
    piece->sent += size;
    exchange->bytes_streamed += size;
    sb_metrics_count_sent(size);
    if (piece->sent == piece->size) {
        remove_first(ring);
        refill(ring);
    }
    return (ssize_t)size;
}

void sb_ring_free(sb_ring *ring) {
    while (ring && ring->chunk_count > 0) {
        remove_first(ring);
    }
    free(ring);
}
