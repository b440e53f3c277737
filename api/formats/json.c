/* {"shape":..,"dtype":..,"data":nested lists}. It is written whole, so that its length is known. */
#include "api/formats/format.h"

#include "api/base/limits.h"
#include "core/base/shape.h"

/* -1.2345678901234567e-308, a comma, and a bracket of a complex number. */
#define LONGEST_REAL 26

/* The axes that nest. In an empty tensor they end at the first 0, and each leaf is `[]`. */
static sb_shape nesting(const sb_plan *plan) {
    sb_shape shape = sb_plan_shape(plan);
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.rank = shape.dims[axis] ? shape.rank : axis;
    }
    return shape;
}

static bool measure(const sb_limits *limits, const sb_tensor *tensor, uint64_t *text_bound,
                    sb_error *error) {
    sb_shape shape = nesting(tensor->plan);
    sb_uint128 leaves = 1, lists = 0;
    for (int axis = 0; axis < shape.rank && leaves <= UINT64_MAX; axis++) {
        lists += leaves;
        leaves *= (uint64_t)shape.dims[axis];
    }
    unsigned longest =
        tensor->plan->dtype->kind == SB_KIND_COMPLEX ? 2 * LONGEST_REAL : LONGEST_REAL;
    sb_uint128 bound = sizeof(sb_phrase) + 64 + 2 * lists + longest * SB_MIN(leaves, UINT64_MAX);
    *text_bound = (uint64_t)SB_MIN(bound, PTRDIFF_MAX);
    return sb_check_limit(limits, &limits->json_elements, leaves, "format", error);
}

static void add_repeated(sb_text *text, const char *bracket, int count) {
    for (int i = 0; i < count; i++) {
        sb_text_add(text, bracket);
    }
}

/* Closes and opens the lists that end and begin before leaf `index`. */
static void add_separator(sb_text *text, const sb_shape *shape, uint64_t index) {
    int closed = 0;
    for (uint64_t rest = index; index && closed < shape->rank; closed++) {
        uint64_t dim = (uint64_t)shape->dims[shape->rank - 1 - closed];
        if (rest % dim) {
            break;
        }
        rest /= dim;
    }
    add_repeated(text, "]", closed);
    sb_text_add(text, index ? "," : "");
    add_repeated(text, "[", index ? closed : shape->rank);
}

static void begin(sb_task *task) {
    sb_shape shape = sb_plan_shape(task->tensor.plan);
    sb_text_add(&task->text, "{\"shape\":");
    sb_text_add(&task->text, sb_shape_text(&shape).text);
    sb_text_add(&task->text, ",\"dtype\":\"");
    sb_text_add(&task->text, sb_plan_dtype(task->tensor.plan));
    sb_text_add(&task->text, "\",\"data\":");
}

static void add_element(sb_text *text, const sb_dtype *dtype, const char *element) {
    if (dtype->kind == SB_KIND_COMPLEX) {
        const sb_dtype *part = sb_dtype_part(dtype);
        sb_text_add(text, "[");
        add_element(text, part, element);
        sb_text_add(text, ",");
        add_element(text, part, element + part->size);
        sb_text_add(text, "]");
    } else if (dtype->kind == SB_KIND_FLOAT) {
        /* Nothing rounds to a type of exponents, so its values are written exactly. */
        const sb_dtype *digits = dtype->fraction_bits ? dtype : &sb_dtypes[SB_FLOAT64];
        sb_text_add_json_real(text, digits, sb_dtype_real(dtype, element, 0));
    } else if (dtype->kind == SB_KIND_BOOL) {
        sb_text_add(text, *element ? "true" : "false");
    } else {
        sb_text_add_integer(text, sb_dtype_integer(dtype, element, 0));
    }
}

static void take(sb_task *task, size_t job) {
    (void)job;
    const sb_plan *plan = task->tensor.plan;
    const sb_chunk *chunk = &task->chunk;
    size_t bits = (size_t)plan->dtype->bits;
    uint64_t first = chunk->offset * 8 / bits;
    size_t count = SB_MIN(chunk->size * 8 / bits, plan->count - first);
    sb_shape shape = nesting(plan);
    for (size_t i = 0; i < count; i++) {
        const char *element = chunk->bytes + i * bits / 8;
        char nibble = (char)(*element >> (i % 2 * 4) & 15);
        add_separator(&task->text, &shape, first + i);
        add_element(&task->text, plan->dtype, bits == 4 ? &nibble : element);
    }
}

static void finish(sb_task *task) {
    sb_shape shape = nesting(task->tensor.plan);
    uint64_t empty_lists = task->tensor.plan->count ? 0 : sb_shape_count(&shape);
    for (uint64_t i = 0; i < empty_lists; i++) {
        add_separator(&task->text, &shape, i);
        sb_text_add(&task->text, "[]");
    }
    add_repeated(&task->text, "]", shape.rank);
    sb_text_add(&task->text, "}\n");
}

static const sb_task_kind json_task = {.chunk_bytes = 16 << 10,
                                       .passes = 1,
                                       .jobs = 1,
                                       .measure = measure,
                                       .begin = begin,
                                       .take = take,
                                       .finish = finish};

const sb_format sb_format_json = {
    .name = "json", .content_type = "application/json", .task = &json_task};
