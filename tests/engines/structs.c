/* Prints two values, or the refusal, for requests as the structs give them. */
#include "core/seedbed.h"

#include <stdio.h>

static void print(sb_request request) {
    static const sb_shape shape = {1, {2}};
    request.op = request.op ? request.op : "normal";
    request.shape = &shape;
    sb_error error;
    sb_plan *plan = sb_plan_create(&request, &error);
    float values[2];
    if (plan && sb_fill(plan, 0, 2, values, 1) == SB_OK) {
        printf("%.5f %.5f\n", (double)values[0], (double)values[1]);
    } else {
        printf("%s: %s\n", error.field, error.detail);
    }
    sb_plan_free(plan);
}

int main(void) {
    const sb_earlier_draw earlier = {.op = "normal", .shape = {1, {1}}};
    const sb_key_step first = {.kind = SB_KEY_INITIALIZER};
    print((sb_request){.engine = "tf", .seed = 1});
    print((sb_request){.engine = "tf", .seed = 1, .after = &earlier, .after_count = 1});
    print((sb_request){.engine = "tf", .seed = UINT64_MAX, .seed2 = 1});
    print((sb_request){.engine = "tf", .seed = 87654321, .has_seed2 = true});
    print((sb_request){.engine = "mindspore", .key_path = &first, .key_path_count = 1});
    const sb_attr high = {.name = "high", .value = 9}, mask = {.name = "value", .value = -1e9};
    print((sb_request){
        .engine = "numpy", .op = "randint", .dtype = "i8", .attrs = &high, .attr_count = 1});
    print((sb_request){.dtype = "f8E4M3"});
    print((sb_request){.op = "constant", .dtype = "float16", .attrs = &mask, .attr_count = 1});
    print((sb_request){.op = "\x1B[2J\xC2\x9B\xFF"});
    return 0;
}
