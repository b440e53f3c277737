/* A reply's task that may still refuse the request: parsing a large body, checking x, planning a
 * bundle or finding a position. */
#ifndef SB_API_WORK_H
#define SB_API_WORK_H

#include "api/base/arena.h"
#include "api/reply/reply.h"
#include "api/step.h"

/* Each kind has this as the first member of its own struct, which comes from malloc. */
typedef struct sb_work sb_work;
struct sb_work {
    sb_steps steps;
    sb_arena arena; /* entered during `advance` */
    /* A small piece of the work. The last one makes the reply, or gives it its next task. */
    sb_outcome (*advance)(sb_work *work, sb_reply *reply, sb_error *error);
    void (*release)(sb_work *work); /* optional; frees what is held outside the arena */
};

/* Takes over `work`, whose functions and `steps.plans` are set, and what the entered arena holds.
 * It makes the first step, and leaves any others to `reply->task`. */
bool sb_work_start(sb_work *work, sb_reply *reply, sb_error *error);

/* Makes all the steps that are left, if the reply's task is such work. */
bool sb_work_finish(sb_reply *reply, sb_error *error);

#endif
