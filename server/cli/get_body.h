/* Writing a reply's stream to the output while other threads compute its next chunks. */
#ifndef SB_GET_STREAM_H
#define SB_GET_STREAM_H

#include "api/api.h"

/* Exits if it fails. */
void sb_write_body(const sb_reply *reply, int threads);

#endif
