/* A bundle's request: fields at three levels (top, rule, entry), and how they combine. The first
 * two are decoded once, and an entry's own fields are decoded over a copy of those. */
#ifndef SB_API_BUNDLE_REQUEST_H
#define SB_API_BUNDLE_REQUEST_H

#include "api/bundle/selector.h"

typedef struct {
    sb_selector selector;
    const sb_json *object;
    sb_decoded decoded; /* over the top level */
    sb_field_set given;
    size_t values;     /* in the fields that core checks again for each tensor */
    bool needs_tensor; /* it is not optional, and none has fitted it yet */
} sb_rule;

/* A member of `tensors`, or an item of `draws`. */
typedef struct {
    const sb_json *object;
    const char *name;           /* NULL for a draw that is left out of the file */
    const sb_rule *rule;        /* or NULL */
    const struct sb_form *form; /* index.h */
    bool takes_cast;            /* that of the top level */
    bool follows;               /* it is a draw, and the generator is past the top level's place */
} sb_entry;

typedef struct {
    sb_decoded top; /* without its format and cast, which are kept apart */
    const char *format, *cast;
    size_t top_values;            /* counted as sb_rule's `values` are */
    const sb_json *metadata;      /* safetensors' `__metadata__`, or NULL */
    const sb_json *gguf_metadata; /* or NULL */
    const sb_json *files;         /* or NULL */
    bool is_for_gguf;             /* even if its tensors are asked for in another format */

    const sb_json *listing; /* the object `tensors`, or the list `draws` */
    bool is_program;        /* it has `draws` */
    sb_entry *entries;
    size_t entry_count;

    sb_rule *rules;
    size_t rule_count;
    bool has_when;
} sb_bundle;

/* What an entry says itself. */
typedef struct {
    sb_fields fields;
    sb_field_set given;
    uint64_t repeat;
} sb_own_fields;

bool sb_is_bundle(const sb_json *request);

/* The top level and the rules. It lists the entries, and leaves them unread. */
bool sb_bundle_read(const sb_context *context, const sb_json *request, sb_bundle *bundle,
                    sb_error *error);

/* Reads each entry in turn, and says in an error which one it was. What `visit` takes from its
 * arena lasts only for that call. */
typedef bool sb_entry_visitor(void *state, sb_entry *entry, const sb_own_fields *own,
                              sb_arena *arena, sb_error *error);
bool sb_bundle_visit(const sb_context *context, const sb_bundle *bundle, sb_entry_visitor *visit,
                     void *state, sb_error *error);

bool sb_bundle_read_entry(const sb_bundle *bundle, const sb_entry *entry, sb_own_fields *own,
                          sb_arena *arena, sb_error *error);

/* The single request that the entry equals, but for where a program's generator stands. After an
 * error there is nothing to free. */
bool sb_bundle_decode(const sb_bundle *bundle, const sb_entry *entry, const sb_own_fields *own,
                      sb_decoded *decoded, sb_arena *arena, sb_error *error);

#endif
