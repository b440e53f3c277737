/* The three distributions behind MindSpore's initializers. Each rounds its parameters to float32,
 * works in float64 on one Philox word per element, and rounds once more to float32. */
#ifndef SB_ENGINES_MINDSPORE_INITIALIZERS_H
#define SB_ENGINES_MINDSPORE_INITIALIZERS_H

#include "core/engines/engine.h"
#include "core/isa/dispatch.h"

bool sb_mindspore_prepare_uniform(sb_draw *draw, sb_error *error);
bool sb_mindspore_prepare_normal(sb_draw *draw, sb_error *error);
bool sb_mindspore_prepare_truncated(sb_draw *draw, sb_error *error);

void sb_mindspore_fill_uniform(const sb_draw *draw, const sb_quads *quads, void *out);
void sb_mindspore_fill_normal(const sb_draw *draw, const sb_quads *quads, void *out);
void sb_mindspore_fill_truncated(const sb_draw *draw, const sb_quads *quads, void *out);

/* From the words of whole batches of quads. */
SB_DECLARE_KERNEL(void, sb_mindspore_uniform,
                  (double low, double span, const uint32_t *words, size_t count, float *out))
SB_DECLARE_KERNEL(void, sb_mindspore_normal,
                  (double mean, double std, const uint32_t *words, size_t count, float *out))

#endif
