/* A reply that jansson writes once, since it never changes and takes milliseconds to build. */
#ifndef SB_SERVER_DOCUMENTS_JSON_REPLY_H
#define SB_SERVER_DOCUMENTS_JSON_REPLY_H

#include "api/reply/reply.h"

#include <jansson.h>

/* `*kept` is static, and starts as NULL. `build` returns NULL if memory runs out. */
bool sb_reply_constant(_Atomic(char *) *kept, json_t *(*build)(void), sb_reply *reply,
                       sb_error *error);

#endif
