/* `seedbed get -o DIR/`: a checkpoint as transformers lays it out, or a file per tensor. */
#ifndef SB_GET_FOLDER_H
#define SB_GET_FOLDER_H

#include "api/reply.h"

#define SB_USUAL_SHARD_BYTES 5000000000

/* `folder` ends in a slash, and is made if need be. Exits if it fails. */
void sb_write_folder(const sb_reply *reply, const char *folder, uint64_t shard_bytes, int threads);

#endif
