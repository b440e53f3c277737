/* Known answers for the chosen instruction sets, checked before any bytes are given.
 *
 * Each engine keeps its rows in known_answers.c, in its folder. Together the rows reach every
 * kernel, which a test holds them to. They run at each start, so add one only for a kernel, or a
 * branch of one, that no other reaches. `make known-answers` prints the checksum of a new row. */
#ifndef SB_SELFCHECK_H
#define SB_SELFCHECK_H

#include "core/plan/spec.h"

/* A little more than a tile, and not a multiple of any vector's length. */
#define SB_KNOWN_ELEMENTS 1096

/* A request's engine is filled in. Its shape defaults to SB_KNOWN_ELEMENTS, and its seed to 1. The
 * result may take up to 8 * SB_KNOWN_ELEMENTS bytes. */
typedef struct {
    uint64_t checksum;
    sb_spec request;
} sb_known_answer;

/* For a row's request: SB_KNOWN_ATTR("p", 0.3). */
#define SB_KNOWN_ATTR(attr_name, attr_value)                                                       \
    .attrs = &(const sb_spec_attr){.name = (attr_name), .number = {.value = (attr_value)}},        \
    .attr_count = 1

/* Each table ends with a row of zeros. */
#define SB_ENGINE(id) extern const sb_known_answer sb_known_answers_##id[];
#include "core/engines/engines.def"
#undef SB_ENGINE

/* In the order of sb_engines. */
extern const sb_known_answer *const sb_known_answers[];

bool sb_known_answer_holds(const sb_engine *engine, const sb_known_answer *known, sb_error *error);

/* Checks the first time, and then repeats its verdict. It changes the chosen set while it runs, so
 * each way into the library calls it before any kernel, and other threads wait there. */
bool sb_self_check(sb_error *error);

#endif
