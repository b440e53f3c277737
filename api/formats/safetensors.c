/* safetensors, and `indexed`: the same layout with seedbed's own dtype names and with shapes that
 * count elements, so that it holds any tensor. */
#include "api/formats/safetensors.h"

#include "api/formats/format.h"
#include "core/platform/gnu_strings.h"

/* A string may be megabytes long. */
static bool add_long_string(sb_text *text, const sb_json *string, sb_progress *progress,
                            sb_error *error) {
    char piece[4096];
    sb_text_add(text, "\"");
    for (size_t at = 0; at < string->size && sb_go_on(progress, error); at += sizeof piece - 1) {
        *(char *)sb_mempcpy(piece, string->string + at,
                            SB_MIN(sizeof piece - 1, string->size - at)) = 0;
        sb_text_add_json_characters(text, piece);
    }
    sb_text_add(text, "\"");
    return sb_go_on(progress, error);
}

static bool write_metadata(const sb_context *context, const sb_json *given, sb_text *metadata,
                           sb_error *error) {
    size_t count = sb_json_member_count(given), strings = 0;
    while (strings < count && sb_json_quoted(sb_json_value_at(given, strings))) {
        strings++;
    }
    if (!sb_json_is(given, SB_JSON_OBJECT) || strings < count) {
        return sb_fail_value(error, "tensors." SB_SAFETENSORS_METADATA, "an object of strings",
                             given);
    }
    const sb_json *const *keys = sb_sorted_keys(context, given, error);
    bool written = keys != NULL;
    sb_text_add(metadata, "\"" SB_SAFETENSORS_METADATA "\":{");
    for (size_t i = 0; written && i < 2 * count; i++) {
        sb_text_add(metadata, i % 2 ? ":" : i ? "," : "");
        written = add_long_string(metadata, keys[i / 2] + i % 2, context->progress, error);
    }
    sb_text_add(metadata, "}");
    return written;
}

static void begin(const sb_text *metadata, size_t part_count, sb_text *header) {
    (void)part_count;
    sb_text_add_bytes(header, "\0\0\0\0\0\0\0\0{", SB_SAFETENSORS_LENGTH_BYTES + 1);
    sb_text_add(header, metadata->size ? metadata->data : "");
}

/* safetensors has no 4-bit integers, and weight formats keep them two to a U8. */
static bool is_stored_as_bytes(const sb_dtype *dtype) {
    return sb_dtype_in(dtype, SB_NIBBLE_INTEGERS);
}

static void add_entry(const sb_part *part, bool is_indexed, sb_text *header) {
    bool as_bytes = !is_indexed && is_stored_as_bytes(part->dtype);
    sb_text_add(header, header->size > SB_SAFETENSORS_LENGTH_BYTES + 1 ? "," : "");
    sb_text_add_json_string(header, part->name);
    sb_text_add(header, ":{\"dtype\":\"");
    sb_text_add(header, is_indexed ? part->dtype->name
                        : as_bytes ? "U8"
                                   : part->dtype->safetensors_name);
    sb_text_add(header, "\",\"shape\":[");
    for (int axis = 0; axis < part->shape.rank; axis++) {
        sb_text_add(header, axis ? "," : "");
        sb_text_add_integer(header,
                            part->shape.dims[axis] >> (as_bytes && axis == part->shape.rank - 1));
    }
    sb_text_add(header, "],\"data_offsets\":[");
    sb_text_add_integer(header, part->offset);
    sb_text_add(header, ",");
    sb_text_add_integer(header, part->offset + part->size);
    sb_text_add(header, "]}");
}

static void add(const sb_part *part, sb_text *header) {
    add_entry(part, false, header);
}

static void add_indexed(const sb_part *part, sb_text *header) {
    add_entry(part, true, header);
}

static bool finish_any_size(sb_text *header, sb_error *error) {
    sb_text_add_bytes(header, "}       ", 8 - header->size % 8);
    if (header->failed) {
        return sb_fail_no_memory(error);
    }
    memcpy(header->data, &(uint64_t){header->size - SB_SAFETENSORS_LENGTH_BYTES},
           SB_SAFETENSORS_LENGTH_BYTES);
    return true;
}

static bool finish(sb_text *header, sb_error *error) {
    return finish_any_size(header, error) &&
           (header->size <= SB_SAFETENSORS_MOST_HEADER_BYTES + SB_SAFETENSORS_LENGTH_BYTES ||
            sb_fail(error, "format",
                    "safetensors loads no header of over 100 MB, and this one has %zu bytes; use "
                    "format indexed, or smaller files from seedbed get -o DIR/ --shard-bytes N",
                    header->size));
}

static const sb_container container = {1, write_metadata, begin, add, .finish = finish};
static const sb_container indexed_container = {1, write_metadata, begin, add_indexed,
                                               .finish = finish_any_size};

static bool carries(const sb_dtype *dtype) {
    return dtype->safetensors_name || is_stored_as_bytes(dtype);
}

static bool check_name(const sb_part *part, sb_error *error) {
    return strcmp(part->name, SB_SAFETENSORS_METADATA) != 0 ||
           sb_fail(error, "name", "safetensors reserves the name %s", SB_SAFETENSORS_METADATA);
}

static bool check(const sb_part *part, sb_error *error) {
    int64_t row = part->shape.rank ? part->shape.dims[part->shape.rank - 1] : 1;
    if (part->dtype->bits < 8 && row > 0 && row % 2) {
        return sb_fail(error, "shape",
                       "safetensors holds %s in pairs along the last axis, so that must be even; "
                       "got shape %s. Formats indexed, onnx and raw take any shape",
                       part->dtype->name, sb_shape_text(&part->shape).text);
    }
    return check_name(part, error) && sb_part_check_empty(part, error);
}

static void write_alone(const sb_part *part, bool is_indexed, sb_text *header) {
    sb_error unread; /* the header tells whether memory ran out */
    begin(&(sb_text){0}, 1, header);
    add_entry(part, is_indexed, header);
    finish_any_size(header, &unread);
}

static void write_header(const sb_part *part, sb_text *header) {
    write_alone(part, false, header);
}

static void write_indexed_header(const sb_part *part, sb_text *header) {
    write_alone(part, true, header);
}

const sb_format sb_format_safetensors = {.name = "safetensors",
                                         .content_type = "application/octet-stream",
                                         .carries_name = true,
                                         .carries = carries,
                                         .check = check,
                                         .write_header = write_header,
                                         .container = &container};

const sb_format sb_format_indexed = {.name = "indexed",
                                     .content_type = "application/octet-stream",
                                     .carries_name = true,
                                     .check = check_name,
                                     .write_header = write_indexed_header,
                                     .container = &indexed_container};
