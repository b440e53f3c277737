/* Texts in the order in which they were added, each with a count and a value. */
#ifndef SB_API_IMITATE_TABLE_H
#define SB_API_IMITATE_TABLE_H

#include "api/base/tree.h"

typedef struct sb_table_entry {
    const char *key;
    size_t count; /* of the times that it was added */
    const void *value;
    struct sb_table_entry *next;
} sb_table_entry;

/* Zeros are an empty one. */
typedef struct {
    sb_tree tree;
    sb_table_entry *first, *last;
    size_t count;
} sb_table;

/* NULL if there is none. */
const sb_table_entry *sb_table_find(const sb_table *table, const char *key);

/* A key that is new is copied, and gets the value. NULL if memory runs out. */
const sb_table_entry *sb_table_add(sb_table *table, const char *key, const void *value,
                                   sb_arena *arena);

#endif
