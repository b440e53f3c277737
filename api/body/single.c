#include "api/body/single.h"

#include <stdlib.h>

typedef struct {
    sb_body body;
    uint64_t end;
    sb_tensor tensor;
    char name[];
} single_body;

static bool lend_plan(const sb_body *body, sb_segment *segment) {
    segment->plan = ((const single_body *)body)->tensor.plan;
    return true;
}

static sb_part only_part(const sb_body *body, size_t index) {
    (void)index;
    return sb_part_of(&((const single_body *)body)->tensor);
}

static void free_single(sb_body *body) {
    sb_tensor_free(&((single_body *)body)->tensor);
    free(body);
}

sb_body *sb_single_body(sb_text *header, sb_tensor *tensor, sb_error *error) {
    size_t name_size = strlen(tensor->name) + 1;
    single_body *single = malloc(sizeof *single + name_size);
    if (single) {
        *single = (single_body){{.plan = lend_plan,
                                 .part = only_part,
                                 .free = free_single,
                                 .format = tensor->format,
                                 .header = *header,
                                 .ends = &single->end,
                                 .segment_count = 1,
                                 .part_count = 1,
                                 .parallel = !sb_plan_is_sequential(tensor->plan)},
                                sb_tensor_padded_bytes(tensor),
                                *tensor};
        single->tensor.name = memcpy(single->name, tensor->name, name_size);
        *header = (sb_text){0};
        *tensor = (sb_tensor){0};
        if (single->body.parallel || sb_body_open(&single->body)) {
            return &single->body;
        }
        sb_body_free(&single->body);
    }
    sb_fail_no_memory(error);
    return NULL;
}

const sb_plan *sb_single_plan(const sb_body *body) {
    return body && body->plan == lend_plan ? ((const single_body *)body)->tensor.plan : NULL;
}
