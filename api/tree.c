#include "api/tree.h"

#include <search.h>
#include <string.h>

int sb_compare_strings(const void *left, const void *right) {
    return strcmp(left, right);
}

const void *sb_tree_find(const sb_tree *tree, const void *item, sb_comparison *compare) {
    const void *const *node = tfind(item, &tree->root, compare);
    return node ? *node : NULL;
}

const void *sb_tree_add(sb_tree *tree, const void *item, sb_comparison *compare) {
    const void *const *node = tsearch(item, &tree->root, compare);
    return node ? *node : NULL;
}

static void keep(void *item) {
    (void)item;
}

void sb_tree_free(sb_tree *tree) {
    if (tree->root) {
        tdestroy(tree->root, keep);
        tree->root = NULL;
    }
}
