/* Writing a safetensors header: its length in 8 bytes, then JSON, padded to a multiple of 8. */
#ifndef SB_API_FORMATS_SAFETENSORS_H
#define SB_API_FORMATS_SAFETENSORS_H

#include "api/base/text.h"
#include "api/formats/part.h"

#define SB_SAFETENSORS_METADATA "__metadata__"

/* `metadata` is that member as JSON, or NULL. */
void sb_safetensors_begin(const char *metadata, sb_text *header);

/* Any format but safetensors is described as `indexed` is. `start` counts from the header's end.
 * `follows` says that a member comes before this one. */
void sb_safetensors_add(const sb_format *format, const sb_part *part, uint64_t start, bool follows,
                        sb_text *header);

/* Ends a header that is all in one text. */
void sb_safetensors_finish(sb_text *header);

/* The same for a header in pieces, which come to `size` bytes before `last` is written. */
void sb_safetensors_finish_pieces(sb_text *first, uint64_t size, sb_text *last);

/* Refuses a header that is too long for the loaders. */
bool sb_safetensors_check_size(uint64_t size, sb_error *error);

#endif
