/* Lays a bundle out in each format that has a container, at that container's alignment and at a
 * wider one. Every tensor must lie where its part says, with zeros between. Prints each layout. */
#include "api/bundle/planner.h"
#include "api/library/options.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (puts("untrue: " #condition), exit(1)))

static const char request[] =
    "{\"op\":\"constant\",\"value\":-1,\"dtype\":\"int8\",\"tensors\":"
    "{\"a\":{\"shape\":3},\"b\":{\"shape\":64},\"c\":{\"shape\":1},\"d\":{\"shape\":65}}}";

static void check_data(sb_body *body, size_t alignment) {
    char data[1024] = {0}, expected[sizeof data] = {0};
    size_t size = sb_body_size(body) - body->header.size;
    REQUIRE(size <= sizeof data && size % alignment == 0);
    for (size_t done = 0; done < size;) {
        done +=
            sb_body_read(body, body->header.size + done, SB_MIN(7, size - done), data + done, 1);
    }
    for (size_t i = 0, end = 0; i < body->part_count; i++) {
        sb_part part = body->part(body, i);
        REQUIRE(part.offset % alignment == 0 && part.offset - end < alignment);
        memset(expected + part.offset, -1, part.size);
        end = part.offset + part.size;
    }
    REQUIRE(body->part_count == 4 && memcmp(data, expected, sizeof data) == 0);
}

static void check_layout(sb_format format, size_t alignment) {
    sb_container container = *format.container;
    container.alignment = alignment;
    format.container = &container;
    sb_arena arena = {0};
    const sb_context context = {&sb_default_options.limits, &(sb_progress){0}, &arena};
    sb_error error;
    sb_bundle_cost cost;
    const sb_json *json = sb_json_parse_bundle(&context, request, strlen(request), &error);
    sb_index *index = sb_index_create(&arena, &error);
    REQUIRE(json && index && sb_bundle_read(&context, json, &index->bundle, &error));
    index->body.format = &format;
    REQUIRE(sb_bundle_plan(&context, index, false, &cost, &error));
    check_data(&index->body, alignment);
    sb_body_free(&index->body);
    sb_arena_free(&arena);
    printf("%s\n", format.name);
}

int main(void) {
    for (const sb_format *const *format = sb_formats; *format; format++) {
        if ((*format)->container) {
            check_layout(**format, (*format)->container->alignment);
            check_layout(**format, 64);
        }
    }
}
