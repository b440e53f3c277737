#include "api/body/shards.h"

#include "api/formats/safetensors.h"

bool sb_part_file(const sb_body *body, size_t index, sb_excerpt *file, sb_error *error) {
    sb_part part = body->part(body, index);
    *file = (sb_excerpt){.offset = body->header.size + part.offset,
                         .size = sb_padded(part.size, sb_alignment(body->format, NULL))};
    part.offset = 0;
    if (body->format->write_header) {
        body->format->write_header(&part, &file->header);
    }
    return !file->header.failed || sb_fail_no_memory(error);
}

bool sb_shard_file(const sb_body *body, size_t first, size_t end, sb_excerpt *file,
                   sb_error *error) {
    /* Older releases of transformers refuse a shard without this. */
    static char usual[] = "\"" SB_SAFETENSORS_METADATA "\":{\"format\":\"pt\"}";
    const sb_container *container = sb_format_safetensors.container;
    bool lacks_metadata = !body->metadata.size && end - first < body->part_count;
    uint64_t start = first < end ? body->part(body, first).offset : 0;
    *file = (sb_excerpt){.offset = body->header.size + start};
    container->begin(lacks_metadata ? &(sb_text){.data = usual, .size = sizeof usual - 1}
                                    : &body->metadata,
                     end - first, &file->header);
    for (size_t i = first; i < end; i++) {
        sb_part part = body->part(body, i);
        part.offset -= start;
        container->add(&part, &file->header);
        file->size += part.size;
    }
    return container->finish(&file->header, error);
}

size_t sb_shard_end(const sb_body *body, size_t first, uint64_t most_bytes) {
    size_t end = first;
    for (uint64_t bytes = 0; end < body->part_count; end++) {
        bytes += body->part(body, end).size;
        if (end > first && bytes > most_bytes) {
            break;
        }
    }
    return end;
}

size_t sb_even_shard_end(const sb_body *body, size_t first, size_t left) {
    uint64_t rest = sb_segment_start(body, body->segment_count) - body->part(body, first).offset;
    size_t end = sb_shard_end(body, first, rest / left);
    return SB_MIN(end, body->part_count - (left - 1));
}
