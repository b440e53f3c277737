/* A bundle's request: fields at three levels (top, rule, entry), and how they combine. The first
 * two are decoded once, and an entry's own fields are decoded over a copy of those. */
#ifndef SB_API_BUNDLE_REQUEST_H
#define SB_API_BUNDLE_REQUEST_H

#include "api/bundle/rule.h"

typedef struct {
    sb_selector selector;
    const sb_json *object;
    const sb_decoded *decoded; /* over the top level; NULL if that took too much room to keep */
    sb_field_set given;
    uint32_t values;   /* in the fields that core checks again for each tensor */
    bool needs_tensor; /* it is not optional, and none has fitted it yet */
} sb_rule;

/* A member of `tensors`, or an item of `draws`. */
typedef struct {
    const char *name;           /* NULL for a draw that is left out of the file */
    const struct sb_form *form; /* index.h */
    uint32_t rule;              /* its place in `rules`, plus 1; or 0 */
    bool takes_cast;            /* that of the top level */
    bool follows;               /* it is a draw, and the generator is past the top level's place */
} sb_entry;

typedef struct {
    const sb_limits *limits; /* only while planning */
    sb_decoded top;          /* without its format and cast, which are kept apart */
    const char *format, *cast;
    size_t top_values; /* counted as sb_rule's `values` are */

    const sb_json *entries; /* the object `tensors`, or the list `draws` */
    bool is_program;        /* it has `draws` */
    sb_entry *all;          /* one for each of those, in the same order */

    const sb_json *rule_list;
    sb_rule *rules;
    size_t rule_count;  /* read so far */
    size_t needy_rules; /* those with `needs_tensor` */
    uint64_t glob_bytes;
    size_t room_for_rules;
    bool has_when;
} sb_bundle;

/* What an entry says itself. */
typedef struct {
    sb_fields fields;
    sb_field_set given;
    uint64_t repeat;
} sb_own_fields;

bool sb_is_bundle(const sb_json *request);

/* The top level. Then call sb_bundle_read_rule once for each item of `rule_list`. */
bool sb_bundle_read(const sb_limits *limits, const sb_json *request, sb_bundle *bundle,
                    sb_error *error);
bool sb_bundle_read_rule(sb_bundle *bundle, sb_error *error);

const sb_json *sb_entry_object(const sb_bundle *bundle, const sb_entry *entry);

bool sb_bundle_read_entry(const sb_bundle *bundle, const sb_entry *entry, sb_own_fields *own,
                          sb_error *error);

/* The single request that the entry equals, but for where a program's generator stands. After an
 * error there is nothing to free. */
bool sb_bundle_decode(const sb_bundle *bundle, const sb_entry *entry, const sb_own_fields *own,
                      sb_decoded *decoded, sb_error *error);

#endif
