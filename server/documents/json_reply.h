/* Replies that jansson writes. */
#ifndef SB_SERVER_DOCUMENTS_JSON_REPLY_H
#define SB_SERVER_DOCUMENTS_JSON_REPLY_H

#include "api/reply/reply.h"

#include <jansson.h>

/* Takes over `value`, which the route has just built. jansson leaves out any part for which it got
 * no memory, so this refuses if an allocation has failed since the route cleared errno. */
bool sb_reply_json(sb_reply *reply, json_t *value, sb_error *error);

/* For one that never changes, and takes milliseconds to build. `*kept` is static, and starts as
 * NULL. `build` returns NULL if memory runs out. */
bool sb_reply_constant(_Atomic(char *) *kept, json_t *(*build)(void), sb_reply *reply,
                       sb_error *error);

#endif
