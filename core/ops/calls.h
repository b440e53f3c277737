/* The frameworks' own calls that may stand for an op, and the engines that they belong to. */
#ifndef SB_CALLS_H
#define SB_CALLS_H

#include "core/ops/op.h"

#define SB_MOST_CALL_DEFAULTS 2

/* Lists of names are separated by spaces. */
typedef struct {
    const char *modules, *engines, *function;
    const char *arguments; /* its names for the op's attributes; NULL if it is not reproduced */
    const char *advice;    /* for a refusal */
    const char *dtype;     /* its default, if that is not the op's */
    struct {
        const char *name;
        double value;
    } defaults[SB_MOST_CALL_DEFAULTS]; /* those that are not the op's */
    sb_op_id op;
    bool includes_b; /* its upper bound, b, can be drawn */
} sb_framework_call;

extern const sb_framework_call sb_framework_calls[];
extern const size_t sb_framework_call_count;

/* The first call that is spelled so, with its module or without, under an engine or, for NULL,
 * under any. NULL if there is none. */
const sb_framework_call *sb_framework_call_find(const char *spelling, const char *engine);

/* Such a call under another engine of the same framework, as numpy is to numpy-legacy. */
const sb_framework_call *sb_sister_call_find(const char *spelling, const char *engine);

#endif
