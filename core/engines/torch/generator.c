/* PyTorch's CPU generator: seeding it, telling where it stands, and passing over draws. */
#include "core/engines/torch/torch.h"

#include <strings.h>

void sb_torch_seed(void *state, const sb_draw *draw) {
    sb_torch_generator *generator = state;
    sb_mt19937_seed(&generator->mt, (uint32_t)draw->seed);
    sb_mt19937_skip(&generator->mt, draw->offset);
    generator->has_spare = draw->has_spare;
    generator->spare = draw->spare;
}

sb_position sb_torch_tell(const void *state) {
    const sb_torch_generator *generator = state;
    return (sb_position){sb_mt19937_tell(&generator->mt), generator->has_spare, generator->spare};
}

bool sb_torch_find_device(const sb_device_spec *given, sb_device *device, sb_error *error) {
    (void)device;
    if (given->name && (!strcasecmp(given->name, "cpu") || !strcasecmp(given->name, "cpu:0"))) {
        return true;
    }
    return sb_fail(error, "device",
                   "this engine is PyTorch on the CPU, so device can only be \"cpu\"; for "
                   "\"cuda\" and NVIDIA's cards, use the engine torch-cuda");
}

uint64_t sb_torch_paced_skip(sb_walk *walk, uint64_t count) {
    sb_torch_generator *generator = walk->generator;
    sb_mt19937_skip(&generator->mt, count * SB_PARAMS(const sb_torch_pace, walk->draw)->words);
    return count;
}

uint64_t sb_torch_paced_skip_work(const sb_draw *draw, uint64_t count) {
    return sb_mt19937_skip_work(count * SB_PARAMS(const sb_torch_pace, draw)->words);
}
