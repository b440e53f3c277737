/* An AA tree (Andersson, 1993). A left child is a level below its parent, and a right grandchild is
 * at least a level below, which keeps the depth within twice the least. */
#include "api/base/tree.h"

#include <string.h>

typedef struct sb_tree_node {
    struct sb_tree_node *left, *right;
    const void *item;
    size_t level;
} node;
_Static_assert(sizeof(node) <= SB_TREE_NODE_BYTES, "memory is claimed by this size");

int sb_compare_strings(const void *left, const void *right) {
    return strcmp(left, right);
}

const void *sb_tree_find(const sb_tree *tree, const void *item, sb_comparison *compare) {
    for (const node *at = tree->root; at;) {
        int order = compare(item, at->item);
        if (!order) {
            return at->item;
        }
        at = order < 0 ? at->left : at->right;
    }
    return NULL;
}

static node *rebalanced(node *top) {
    node *left = top->left;
    if (left && left->level == top->level) {
        top->left = left->right;
        left->right = top;
        top = left;
    }
    node *right = top->right;
    if (right && right->right && right->right->level == top->level) {
        top->right = right->left;
        right->left = top;
        right->level++;
        top = right;
    }
    return top;
}

static const void *add_below(node **top, const void *item, sb_comparison *compare,
                             sb_arena *arena) {
    if (!*top) {
        *top = sb_arena_take(arena, sizeof(node));
        if (*top) {
            **top = (node){.item = item};
        }
        return *top ? item : NULL;
    }
    int order = compare(item, (*top)->item);
    if (!order) {
        return (*top)->item;
    }
    item = add_below(order < 0 ? &(*top)->left : &(*top)->right, item, compare, arena);
    *top = rebalanced(*top);
    return item;
}

const void *sb_tree_add(sb_tree *tree, const void *item, sb_comparison *compare, sb_arena *arena) {
    return add_below(&tree->root, item, compare, arena);
}
