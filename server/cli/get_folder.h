/* `seedbed get -o DIR/`: a checkpoint as transformers lays it out, or a file per tensor. */
#ifndef SB_GET_FOLDER_H
#define SB_GET_FOLDER_H

#include "api/reply/reply.h"

typedef struct {
    const char *path; /* ends in a slash; the folder is made if need be */
    uint64_t shard_bytes;
    bool gives_shard_bytes; /* which then go before the request's number of shards */
    bool may_replace;       /* or remove, files that are there */
    int threads;
} sb_folder;

/* Exits if it fails. */
void sb_write_folder(sb_body *body, const sb_folder *folder);

#endif
