/* Answers that never change. Each takes milliseconds to build, so it is built once and kept. */
#ifndef SB_API_ROUTES_CONSTANT_H
#define SB_API_ROUTES_CONSTANT_H

#include "api/reply/text_reply.h"

/* `*kept` is static, and starts as NULL. `build` returns NULL if memory runs out. */
bool sb_reply_constant(_Atomic(char *) *kept, json_t *(*build)(void), sb_reply *reply,
                       sb_error *error);

#endif
