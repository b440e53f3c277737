/* Filling in a reply, for the routes. */
#ifndef SB_API_REPLY_H
#define SB_API_REPLY_H

#include "api/api.h"
#include "api/arena.h"
#include "api/text.h"

void sb_reply_init(sb_reply *reply);

/* `value` is not copied. */
void sb_reply_fixed_header(sb_reply *reply, const char *name, const char *value);

/* Takes the text over. */
void sb_reply_own_text(sb_reply *reply, sb_text *text);

/* `value` is NULL if building it ran out of memory. */
bool sb_reply_json(sb_reply *reply, const json_t *value, sb_error *error);

#endif
