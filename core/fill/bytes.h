/* A result as the bytes of a body: packed, and from any offset. */
#ifndef SB_BYTES_H
#define SB_BYTES_H

#include "core/plan/plan.h"

/* Writes up to `size` bytes, which lie within sb_plan_bytes, and returns how many. It stops after
 * about a turn. A sequential plan needs its reader, and may have written nothing by then. Any other
 * may take NULL, and writes at least one byte. */
size_t sb_read_bytes(const sb_plan *plan, sb_reader *reader, uint64_t offset, size_t size,
                     void *out, int threads);

#endif
