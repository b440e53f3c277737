#ifndef SB_WEBUI_NV_NORMAL_H
#define SB_WEBUI_NV_NORMAL_H

#include "core/generators/philox_threads.h"

/* A normal from the first two words of each of `count` threads. Like sb_philox_threads, it works on
 * to a multiple of two vectors of words. */
SB_DECLARE_KERNEL(void, sb_webui_normal, (const sb_thread_words *block, size_t count, float *out))

#endif
