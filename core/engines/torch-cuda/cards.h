/* NVIDIA's cards by name. Only the number of threads that a card runs at once affects its draws. */
#ifndef SB_TORCH_CUDA_CARDS_H
#define SB_TORCH_CUDA_CARDS_H

#include "core/engines/engine.h"

/* What the smallest of the named cards runs, so they all agree on a draw no larger than this. */
#define SB_CUDA_COMMON_THREADS 40960

bool sb_cuda_find_device(const sb_device_spec *given, sb_device *device, sb_error *error);

#endif
