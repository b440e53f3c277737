/* Taking a reply's body in order, while other threads make its next chunks. Both functions show
 * the progress bar, and exit if they fail. */
#ifndef SB_GET_BODY_H
#define SB_GET_BODY_H

#include "api/api.h"

typedef void sb_body_taker(void *context, const char *bytes, size_t size);

void sb_read_body(const sb_reply *reply, int threads, sb_body_taker *take, void *context);

/* Writes it to the output of get_output.h. */
void sb_write_body(const sb_reply *reply, int threads);

#endif
