#include "api/formats/format.h"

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
