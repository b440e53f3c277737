/* Giving a reply its text. */
#ifndef SB_API_REPLY_TEXT_REPLY_H
#define SB_API_REPLY_TEXT_REPLY_H

#include "api/base/text.h"
#include "api/reply/reply.h"

#include <jansson.h>

/* Takes the text over. */
void sb_reply_own_text(sb_reply *reply, sb_text *text);

/* Takes over `value`, which the route has just built. jansson leaves out any part for which it got
 * no memory, so this refuses if an allocation has failed since the route cleared errno. */
bool sb_reply_json(sb_reply *reply, json_t *value, sb_error *error);

#endif
