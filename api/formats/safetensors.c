/* safetensors, and `indexed`: the same layout with seedbed's own dtype names and with shapes that
 * count elements, so that it holds any tensor. */
#include "api/formats/safetensors.h"

#include "api/formats/format.h"

#define LENGTH_BYTES 8
#define LONGEST_HEADER 100000000

void sb_safetensors_begin(const char *metadata, sb_text *header) {
    sb_text_add_bytes(header, "\0\0\0\0\0\0\0\0{", LENGTH_BYTES + 1);
    sb_text_add(header, metadata ? metadata : "");
}

/* safetensors has no 4-bit integers, and weight formats keep them two to a U8. */
static bool is_stored_as_bytes(const sb_dtype *dtype) {
    return sb_dtype_in(dtype, SB_NIBBLE_INTEGERS);
}

void sb_safetensors_add(const sb_format *format, const sb_part *part, uint64_t start, bool follows,
                        sb_text *header) {
    bool is_indexed = format != &sb_format_safetensors;
    bool as_bytes = !is_indexed && is_stored_as_bytes(part->dtype);
    sb_text_add(header, follows ? "," : "");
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
    sb_text_add_integer(header, start);
    sb_text_add(header, ",");
    sb_text_add_integer(header, start + part->size);
    sb_text_add(header, "]}");
}

void sb_safetensors_finish_pieces(sb_text *first, uint64_t size, sb_text *last) {
    size_t added = 8 - size % 8;
    sb_text_add_bytes(last, "}       ", added);
    uint64_t length = size + added - LENGTH_BYTES;
    if (!first->failed) {
        memcpy(first->data, &length, LENGTH_BYTES);
    }
}

void sb_safetensors_finish(sb_text *header) {
    sb_safetensors_finish_pieces(header, header->size, header);
}

bool sb_safetensors_check_size(uint64_t size, sb_error *error) {
    return size <= LONGEST_HEADER + LENGTH_BYTES ||
           sb_fail(error, "format",
                   "safetensors loads no header of over 100 MB, and this one has %s bytes; use "
                   "format indexed, or smaller files from seedbed get -o DIR/ --shard-bytes N",
                   sb_integer_text(size).text);
}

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
    return check_name(part, error) && sb_format_check_empty(part, error);
}

static void write_whole(const sb_format *format, const sb_part *part, sb_text *header) {
    sb_safetensors_begin(NULL, header);
    sb_safetensors_add(format, part, 0, false, header);
    sb_safetensors_finish(header);
}

static void write_header(const sb_part *part, sb_text *header) {
    write_whole(&sb_format_safetensors, part, header);
}

static void write_indexed_header(const sb_part *part, sb_text *header) {
    write_whole(&sb_format_indexed, part, header);
}

const sb_format sb_format_safetensors = {.name = "safetensors",
                                         .content_type = "application/octet-stream",
                                         .carries_name = true,
                                         .carries = carries,
                                         .check = check,
                                         .write_header = write_header};

const sb_format sb_format_indexed = {.name = "indexed",
                                     .content_type = "application/octet-stream",
                                     .carries_name = true,
                                     .check = check_name,
                                     .write_header = write_indexed_header};
