#include "api/formats/format.h"

#include "api/base/sort.h"
#include "core/base/spelling.h"

const sb_format sb_format_raw = {.name = "raw", .content_type = "application/octet-stream"};

const sb_format *const sb_formats[] = {
#define SB_FORMAT(id) &sb_format_##id,
#include "api/formats/formats.def"
#undef SB_FORMAT
    NULL};

const sb_format *sb_format_find(const char *spelling, sb_error *error) {
    for (const sb_format *const *format = sb_formats; *format; format++) {
        if (sb_spelled_as(spelling, (*format)->name)) {
            return *format;
        }
    }
    sb_choices choices = {.given = spelling};
    for (const sb_format *const *format = sb_formats; *format; format++) {
        sb_choices_add(&choices, (*format)->name);
    }
    sb_fail_choice(error, "format", "format", &choices);
    return NULL;
}

size_t sb_alignment(const sb_format *format, const sb_text *metadata) {
    const sb_container *container = format->container;
    return !container ? 1
           : container->alignment_in && metadata && metadata->size
               ? container->alignment_in(metadata)
               : container->alignment;
}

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

bool sb_format_carries(const sb_format *format, const sb_dtype *dtype) {
    return !format->carries || format->carries(dtype);
}

bool sb_format_check(const sb_format *format, const sb_part *part, sb_error *error) {
    if (part->block || sb_format_carries(format, part->dtype)) {
        return !format->check || format->check(part, error);
    }
    sb_phrase able = {""};
    for (const sb_format *const *other = sb_formats; *other; other++) {
        if (*other != &sb_format_raw && sb_format_carries(*other, part->dtype)) {
            sb_phrase_list(&able, (*other)->name);
        }
    }
    return sb_fail(error, "format", "%s cannot carry %s; use format %s, or raw", format->name,
                   part->dtype->name, able.text);
}
