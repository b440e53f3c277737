/* Files that the assembler copies into the program. Each ends in a NUL. */
#ifndef SB_SERVER_DOCUMENTS_EMBEDDED_H
#define SB_SERVER_DOCUMENTS_EMBEDDED_H

#include "api/reply/reply.h"

extern const char sb_openapi_text[], sb_page_text[];

/* Makes a new or freed reply the page of "/", which holds none of the server's data. */
void sb_reply_page(sb_reply *reply, unsigned status);

#endif
