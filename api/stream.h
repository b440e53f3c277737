/* A file that is a header and then tensors' bytes, any part of which is made when it is read. */
#ifndef SB_API_STREAM_H
#define SB_API_STREAM_H

#include "api/reply.h"
#include "api/tensor.h"
#include "api/text.h"

/* Gives a stream to a reply whose `size` is set. It empties the header and tensors that it takes
 * over, so the caller frees them either way. Only a lone tensor may be sequential. */
bool sb_stream_start(sb_text *header, sb_tensor *tensors, size_t count, sb_reply *reply,
                     sb_error *error);
void sb_stream_free(sb_stream *stream);

#endif
