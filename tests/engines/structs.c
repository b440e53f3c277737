/* Prints two values, or the refusal, for requests that leave a field of sb_request at zero. */
#include "core/seedbed.h"

#include <stdio.h>

static void print(sb_request request) {
    static const sb_shape shape = {1, {2}};
    request.op = "normal";
    request.shape = &shape;
    sb_error error;
    sb_plan *plan = sb_plan_create(&request, &error);
    float values[2];
    if (plan && sb_fill(plan, 0, 2, values, 1) == SB_OK) {
        printf("%.5f %.5f\n", (double)values[0], (double)values[1]);
    } else {
        puts(error.field);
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
    return 0;
}
