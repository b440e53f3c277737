/* A draw without its words that are zero, which leaves about a quarter. A plan keeps its earlier
 * draws this way, since each can be asked for in 24 bytes. */
#ifndef SB_PACKED_H
#define SB_PACKED_H

#include "core/ops/draw.h"

typedef struct sb_packed_draw sb_packed_draw;

/* From malloc, or NULL. The draw's lists are not copied. */
sb_packed_draw *sb_draw_pack(const sb_draw *draw);
sb_draw sb_draw_unpack(const sb_packed_draw *packed);

size_t sb_packed_bytes(const sb_packed_draw *packed);

#endif
