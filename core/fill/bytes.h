/* A result as the bytes of a body: packed, and from any offset. */
#ifndef SB_BYTES_H
#define SB_BYTES_H

#include "core/plan/plan.h"

/* Writes up to `size` bytes, which lie within sb_plan_bytes, and returns how many. A sequential
 * plan needs its reader, and may stop early as sb_read does. Any other takes NULL, and never
 * stops. */
size_t sb_read_bytes(const sb_plan *plan, sb_reader *reader, uint64_t offset, size_t size,
                     void *out, int threads);

#endif
