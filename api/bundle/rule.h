/* Which tensors a rule takes: by `match` on the name, and by `when` on the dtype and rank. */
#ifndef SB_API_BUNDLE_RULE_H
#define SB_API_BUNDLE_RULE_H

#include "api/bundle/glob.h"
#include "api/input/fields.h"

typedef struct {
    sb_glob *glob;  /* NULL takes any name */
    uint64_t ranks; /* a bit for each */
    sb_dtype_set dtypes;
} sb_selector;

/* Either value may be NULL. */
bool sb_selector_read(const sb_json *match, const sb_json *when, sb_selector *selector,
                      sb_error *error);

/* A tensor as it is before any rule, and how far its name has been compared with one. */
typedef struct {
    const char *name;
    size_t name_length;
    uint64_t rank_bit;
    sb_dtype_set dtype_bit;
    sb_glob_search search;
} sb_candidate;

/* Its dtype and rank count only after sb_candidate_describe. */
sb_candidate sb_candidate_named(const char *name);

/* `decoded` holds the tensor's own fields over those of the top level. It takes `x_data` over. */
bool sb_candidate_describe(sb_candidate *candidate, sb_decoded *decoded, sb_error *error);

/* As sb_glob_match. */
sb_glob_verdict sb_selector_match(const sb_selector *selector, sb_candidate *candidate,
                                  int64_t *budget);

#endif
