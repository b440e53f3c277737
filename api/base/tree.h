/* An ordered set of borrowed items. Unlike a hash table, no choice of names slows it. Unlike
 * tsearch(3), it lives in an arena, so that dropping millions of items takes no time. */
#ifndef SB_API_BASE_TREE_H
#define SB_API_BASE_TREE_H

#include "api/base/arena.h"

#define SB_TREE_NODE_BYTES 32

/* Zeros are an empty one. */
typedef struct {
    struct sb_tree_node *root;
} sb_tree;

typedef int sb_comparison(const void *left, const void *right);
sb_comparison sb_compare_strings;

/* The item that equals `item`, or NULL. */
const void *sb_tree_find(const sb_tree *tree, const void *item, sb_comparison *compare);

/* The same, but an item that is new is added and returned. NULL if memory runs out. */
const void *sb_tree_add(sb_tree *tree, const void *item, sb_comparison *compare, sb_arena *arena);

#endif
