/* A bulk body on its way: workers fill a few chunks ahead, the loop sends them in order, and a new
 * chunk starts only when an old one has gone. So a client's pace is the pace of the work. */
#ifndef SB_RING_H
#define SB_RING_H

#include "server/http/exchange.h"

/* What a stream sends per turn of the loop. More is cheaper, but delays everyone else. */
#define SB_BLOCK_BYTES (256 << 10)

typedef struct sb_ring sb_ring;

/* Sets `exchange->ring`. Returns false, with no job started, if memory runs out. */
bool sb_ring_start(sb_exchange *exchange);

/* The daemon's content reader. */
ssize_t sb_ring_read(void *context, uint64_t position, char *out, size_t size);

/* Only once its jobs are done. Takes NULL. */
void sb_ring_free(sb_ring *ring);

#endif
