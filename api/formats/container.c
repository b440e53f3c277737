#include "api/formats/container.h"

#include "api/base/sort.h"

void sb_pad(sb_text *header, size_t alignment) {
    while (header->size % alignment && !header->failed) {
        sb_text_add_bytes(header, "", 1);
    }
}

static int compare_keys(const void *left, const void *right) {
    return strcmp(sb_json_string(left), sb_json_string(right));
}

const sb_json *const *sb_sorted_keys(const sb_context *context, const sb_json *object,
                                     sb_error *error) {
    size_t count = sb_json_member_count(object);
    const void **keys = sb_take(count * sizeof *keys, context->arena, error);
    for (size_t i = 0; keys && i < count; i++) {
        keys[i] = &object->items[2 * i];
    }
    bool sorted = keys && sb_sort(keys, count, compare_keys, context->progress, error);
    return sorted ? (const sb_json *const *)keys : NULL;
}
