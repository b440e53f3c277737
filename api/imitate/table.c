#include "api/imitate/table.h"

#include <string.h>

static int by_key(const void *a, const void *b) {
    return strcmp(((const sb_table_entry *)a)->key, ((const sb_table_entry *)b)->key);
}

const sb_table_entry *sb_table_find(const sb_table *table, const char *key) {
    return sb_tree_find(&table->tree, &(sb_table_entry){.key = key}, by_key);
}

const sb_table_entry *sb_table_add(sb_table *table, const char *key, const void *value,
                                   sb_arena *arena) {
    sb_table_entry *entry = (sb_table_entry *)sb_table_find(table, key);
    if (!entry) {
        size_t size = strlen(key) + 1;
        entry = sb_arena_take(arena, sizeof *entry + size);
        if (!entry) {
            return NULL;
        }
        *entry = (sb_table_entry){.key = memcpy(entry + 1, key, size), .value = value};
        if (!sb_tree_add(&table->tree, entry, by_key, arena)) {
            return NULL;
        }
        *(table->last ? &table->last->next : &table->first) = entry;
        table->last = entry;
        table->count++;
    }
    entry->count++;
    return entry;
}
