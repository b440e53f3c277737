/* JSON's strings, numbers and words. */
#ifndef SB_API_JSON_TOKEN_H
#define SB_API_JSON_TOKEN_H

#include "api/json/value.h"
#include "core/base/progress.h"

typedef struct {
    const char *at, *end;
    char *strings; /* where the next string goes; one byte longer than the text is enough for all */
    bool keeps_nul;        /* as SB_STORED_NUL */
    sb_progress *progress; /* a string may be all of a long text */
} sb_json_scan;

/* Reads the token at `scan->at` and moves past it. Otherwise it returns what is wrong, with `at`
 * on the fault. */
const char *sb_json_scan_token(sb_json_scan *scan, sb_json *value);

#endif
