/* safetensors: the header's length, a JSON header padded to 8 bytes, then the data without gaps. */
#include "api/formats/format.h"

#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *a, const void *b) {
    return strcmp((*(const sb_json *const *)a)->string, (*(const sb_json *const *)b)->string);
}

/* Sorted, so that the request's key order changes neither the file nor its ETag. */
static void write_metadata(const sb_json *metadata, sb_text *header) {
    const sb_json **keys = sb_arena_take(sb_json_member_count(metadata) * sizeof *keys);
    if (!keys) {
        header->failed = true;
        return;
    }
    size_t count = 0;
    for (size_t at = 0; at < sb_json_member_count(metadata); at++) {
        keys[count++] = sb_json_value_at(metadata, at) - 1;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    sb_text_add(header, "\"" SB_SAFETENSORS_METADATA "\":{");
    for (size_t i = 0; i < count; i++) {
        sb_text_add(header, i ? "," : "");
        sb_text_add_json_string(header, keys[i]->string);
        sb_text_add(header, ":");
        sb_text_add_json_string(header, keys[i][1].string);
    }
    sb_text_add(header, "}");
}

void sb_safetensors_header(const sb_tensor *tensors, size_t count, const sb_json *metadata,
                           sb_text *header) {
    uint64_t length = 0, offset = 0;
    sb_text_add_bytes(header, &length, sizeof length);
    sb_text_add(header, "{");
    if (metadata) {
        write_metadata(metadata, header);
    }
    for (size_t i = 0; i < count; i++) {
        sb_shape shape = sb_plan_shape(tensors[i].plan);
        sb_text_add(header, i || metadata ? "," : "");
        sb_text_add_json_string(header, tensors[i].name);
        sb_text_add(header, ":{\"dtype\":\"");
        sb_text_add(header, tensors[i].plan->draw.dtype->safetensors_name);
        sb_text_add(header, "\",\"shape\":");
        sb_text_add(header, sb_shape_text(&shape).text);
        sb_text_add(header, ",\"data_offsets\":[");
        sb_text_add_whole(header, offset);
        sb_text_add(header, ",");
        offset += sb_tensor_bytes(&tensors[i]);
        sb_text_add_whole(header, offset);
        sb_text_add(header, "]}");
    }
    sb_text_add(header, "}");
    sb_text_add_bytes(header, "       ", -header->size % 8);
    if (!header->failed) {
        length = header->size - sizeof length;
        memcpy(header->data, &length, sizeof length);
    }
}

static bool check(const sb_tensor *tensor, sb_error *error) {
    return strcmp(tensor->name, SB_SAFETENSORS_METADATA) != 0 ||
           sb_fail(error, "name", "safetensors reserves the name %s", SB_SAFETENSORS_METADATA);
}

static void write_header(const sb_tensor *tensor, sb_text *header) {
    sb_safetensors_header(tensor, 1, NULL, header);
}

const sb_format sb_format_safetensors = {.name = "safetensors",
                                         .content_type = "application/octet-stream",
                                         .carries_name = true,
                                         .check = check,
                                         .write_header = write_header};
