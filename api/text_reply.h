/* Giving a reply its text. */
#ifndef SB_API_TEXT_REPLY_H
#define SB_API_TEXT_REPLY_H

#include "api/arena.h"
#include "api/reply.h"
#include "api/text.h"

/* Takes the text over. */
void sb_reply_own_text(sb_reply *reply, sb_text *text);

/* `value` is NULL if building it ran out of memory. */
bool sb_reply_json(sb_reply *reply, const json_t *value, sb_error *error);

#endif
