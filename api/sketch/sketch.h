/* A line of text from which the relative error of a whole tensor can be estimated. Users store it,
 * so no character of version 1 may change. docs/sketches.md defines it. */
#ifndef SB_API_SKETCH_SKETCH_H
#define SB_API_SKETCH_SKETCH_H

#include "api/formats/stored.h"

/* The tensor has a dtype. */
bool sb_sketch_write(const sb_stored_tensor *tensor, char text[SB_SKETCH_SIZE], sb_error *error);

typedef struct {
    double error;        /* relative to the expected tensor's norm */
    const char *inexact; /* what must be exact and is not, or NULL; the error is then infinite */
} sb_sketch_verdict;

bool sb_sketch_compare(const char *sketch, const char *expected, sb_sketch_verdict *verdict,
                       sb_error *error);

#endif
