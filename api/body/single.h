/* The body of a file with one header: for a single tensor, or for a stretch of another reply. */
#ifndef SB_API_BODY_SINGLE_H
#define SB_API_BODY_SINGLE_H

#include "api/body/body.h"

/* Gives a body to a reply whose `size` is set. It empties the header and the tensor, which it takes
 * over, so the caller frees them either way. */
bool sb_body_start(sb_text *header, sb_tensor *tensor, sb_reply *reply, sb_error *error);

/* Makes `file` a new reply: the header, which it takes over, and then `size` bytes of `source` from
 * `offset`. After an error there is nothing to free. */
bool sb_excerpt_start(sb_text *header, const sb_reply *source, uint64_t offset, uint64_t size,
                      sb_reply *file, sb_error *error);

/* Of a single tensor's body, or else NULL. Only a sequential plan has a reader. */
const sb_plan *sb_reply_plan(const sb_reply *reply);
sb_reader *sb_reply_reader(const sb_reply *reply);

#endif
