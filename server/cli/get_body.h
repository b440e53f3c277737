/* Writing a reply's body to the output of get_output.h, while other threads make its next chunks.
 */
#ifndef SB_GET_BODY_H
#define SB_GET_BODY_H

#include "api/reply/reply.h"

/* Shows the progress bar, and exits if it fails. */
void sb_write_body(sb_body *body, uint64_t offset, uint64_t total, int threads);

#endif
