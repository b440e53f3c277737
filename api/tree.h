/* A set of borrowed items, kept by tsearch(3). Unlike a hash table, no choice of names slows it. */
#ifndef SB_API_TREE_H
#define SB_API_TREE_H

/* What malloc takes for each item. */
#define SB_TREE_NODE_BYTES 32

/* Zeros are an empty one. */
typedef struct {
    void *root;
} sb_tree;

typedef int sb_comparison(const void *left, const void *right);
sb_comparison sb_compare_strings;

/* The item that equals `item`, or NULL. */
const void *sb_tree_find(const sb_tree *tree, const void *item, sb_comparison *compare);

/* The same, but an item that is new is added and returned. NULL if memory runs out. */
const void *sb_tree_add(sb_tree *tree, const void *item, sb_comparison *compare);

/* Leaves it empty. */
void sb_tree_free(sb_tree *tree);

#endif
