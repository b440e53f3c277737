/* Makes a large body ahead of whoever takes it. Workers fill a few chunks, the taker gets them in
 * order, and a new chunk starts only when an old one has gone. So the taker's pace is the pace of
 * the work. Every function runs on the event loop that owns the jobs. */
#ifndef SB_PRODUCER_H
#define SB_PRODUCER_H

#include "api/body/body.h"
#include "server/config/budget.h"
#include "server/work/pool.h"

typedef struct sb_producer sb_producer;

typedef struct {
    sb_body *body;
    uint64_t offset, size; /* the stretch of it that is wanted */
    sb_jobs *jobs;
    size_t depth;                /* chunks held at once, if the body can be read in parallel */
    sb_budget *budget;           /* of the chunks' bytes, which all producers divide evenly */
    const atomic_bool *unwanted; /* once it is set, no more is made */
    /* Called after each job. A job that was spent on a replay has made no bytes. */
    void (*after_job)(void *context, bool made_bytes);
    void *context;
} sb_producer_order;

/* Returns NULL, with no job started, if memory runs out. */
sb_producer *sb_producer_start(const sb_producer_order *order);

/* Points at the next bytes and returns their number, which is 0 if none are ready. If no job is
 * under way either, none will come: the body has ended or is unwanted, or memory ran out. */
size_t sb_producer_peek(const sb_producer *producer, const char **bytes);

/* Moves past `size` of the bytes that sb_producer_peek gave. */
void sb_producer_consume(sb_producer *producer, size_t size);

/* Whether a job is under way. These two take NULL, and freeing must wait for the last job. */
bool sb_producer_is_working(const sb_producer *producer);
void sb_producer_free(sb_producer *producer);

#endif
