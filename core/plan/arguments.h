/* Reading a request as the framework's call that it spells: whose call it is, which arguments that
 * has, what they mean, and its defaults. */
#ifndef SB_ARGUMENTS_H
#define SB_ARGUMENTS_H

#include "core/ops/calls.h"
#include "core/plan/spec.h"

/* Room for a request in which a call's own ways are written out. */
typedef struct {
    sb_spec spec;
    sb_spec_attr attrs[SB_SLOT_COUNT + SB_MOST_CALL_DEFAULTS];
} sb_arguments;

/* Sets the op of a draw that has its engine. Returns what to resolve as that op, which is `spec` or
 * lies in `room`, or NULL for a refusal. */
const sb_spec *sb_arguments_read(const sb_spec *spec, sb_arguments *room, sb_draw *draw,
                                 sb_error *error);

/* Refuses an op that is unknown, or that spells a call which the engine does not offer. */
bool sb_arguments_check_call(const char *op, const sb_engine *engine, sb_error *error);

#endif
