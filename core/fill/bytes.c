#include "core/fill/bytes.h"

#include "core/dtypes/encode.h"
#include "core/fill/parallel.h"
#include "core/platform/clock.h"

#include <string.h>

/* Packing follows soon enough that the nibbles are still in the cache. */
#define NIBBLES_PER_STEP ((size_t)512 * 1024)

typedef struct {
    const sb_plan *plan;
    sb_reader *reader;
    int threads;
    uint64_t turn_end;
    bool stopped; /* short of what was asked for */
} source;

static size_t read_elements(source *from, uint64_t first, size_t count, void *out) {
    size_t done = from->reader ? sb_read(from->reader, first, count, out, from->threads)
                               : sb_fill_parallel(from->plan, NULL, first, count, out,
                                                  from->threads, from->turn_end);
    from->stopped = done < count;
    return done;
}

/* Whole elements, or else part of one. */
static size_t read_unpacked(source *from, uint64_t offset, size_t size, char *out) {
    size_t width = from->plan->dtype->size, lead = offset % width;
    if (!lead && size >= width) {
        return read_elements(from, offset / width, size / width, out) * width;
    }
    _Alignas(SB_WIDEST_ELEMENT) char element[SB_WIDEST_ELEMENT];
    size = read_elements(from, offset / width, 1, element) ? SB_MIN(size, width - lead) : 0;
    memcpy(out, element + lead, size);
    return size;
}

/* Nibbles take twice the room until they are packed, so each step fills half of what is left. */
static size_t read_packed(source *from, uint64_t offset, size_t size, char *out) {
    uint8_t few[4 * SB_TILE];
    bool in_place = size > sizeof few;
    uint8_t *nibbles = in_place ? (uint8_t *)out : few;
    size_t room = in_place ? SB_MIN(size / 2 * 2, NIBBLES_PER_STEP) : SB_MIN(2 * size, sizeof few);
    size_t count =
        read_elements(from, 2 * offset, SB_MIN(room, from->plan->count - 2 * offset), nibbles);
    count -= from->stopped ? count % 2 : 0;
    SB_KERNEL(sb_pack_nibbles)(nibbles, count, (uint8_t *)out);
    return (count + 1) / 2;
}

size_t sb_read_bytes(const sb_plan *plan, sb_reader *reader, uint64_t offset, size_t size,
                     void *out, int threads) {
    source from = {plan, reader, threads, sb_turn_end(), false};
    size_t done = 0;
    while (done < size && !from.stopped && (!done || sb_nanoseconds() < from.turn_end)) {
        done += (plan->dtype->bits < 8 ? read_packed : read_unpacked)(
            &from, offset + done, size - done, (char *)out + done);
    }
    return done;
}
