#include "api/body/shards.h"

#include "api/body/single.h"
#include "api/formats/safetensors.h"

#include <stdlib.h>

size_t sb_part_count(const sb_reply *reply) {
    return reply->body ? sb_segments_of(reply)->part_count : 0;
}

sb_part sb_part_at(const sb_reply *reply, size_t index) {
    return sb_segments_of(reply)->layout->part(sb_segments_of(reply), index);
}

const sb_format *sb_parts_format(const sb_reply *reply) {
    return reply->body ? sb_segments_of(reply)->format : NULL;
}

bool sb_part_file(const sb_reply *reply, size_t index, sb_reply *file, sb_error *error) {
    const sb_format *format = sb_parts_format(reply);
    sb_part part = sb_part_at(reply, index);
    sb_text header = {0};
    if (format->write_header) {
        format->write_header(&part, &header);
    }
    return sb_excerpt_start(&header, reply, part.offset, part.size, file, error);
}

bool sb_shard_file(const sb_reply *reply, size_t first, size_t end, sb_reply *file,
                   sb_error *error) {
    const char *metadata = sb_segments_of(reply)->metadata;
    if (!metadata && end - first < sb_part_count(reply)) {
        /* Older releases of transformers refuse a shard without this. */
        metadata = "\"" SB_SAFETENSORS_METADATA "\":{\"format\":\"pt\"}";
    }
    sb_text header = {0};
    sb_safetensors_begin(metadata, &header);
    uint64_t size = 0;
    for (size_t i = first; i < end; i++) {
        sb_part part = sb_part_at(reply, i);
        sb_safetensors_add(&sb_format_safetensors, &part, size, metadata || i > first, &header);
        size += part.size;
    }
    sb_safetensors_finish(&header);
    if (!sb_safetensors_check_size(header.size, error)) {
        free(header.data);
        return false;
    }
    return sb_excerpt_start(&header, reply, size ? sb_part_at(reply, first).offset : 0, size, file,
                            error);
}

size_t sb_shard_end(const sb_reply *reply, size_t first, uint64_t most_bytes) {
    size_t end = first;
    for (uint64_t bytes = 0; end < sb_part_count(reply); end++) {
        bytes += sb_part_at(reply, end).size;
        if (end > first && bytes > most_bytes) {
            break;
        }
    }
    return end;
}
