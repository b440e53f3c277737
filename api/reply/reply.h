/* A reply: its status, its headers, and a body that is text or is made as it is read. */
#ifndef SB_API_REPLY_REPLY_H
#define SB_API_REPLY_REPLY_H

#include "api/body/body.h"

#define SB_MAX_HEADERS 12
#define SB_SIZE_UNKNOWN UINT64_MAX

typedef struct {
    const char *name;
    const char *value; /* printable ASCII; lives as long as the reply */
} sb_header;

/* What is sent is `size` bytes of `text`, or of `body` from `body_offset`. A reply to HEAD, and a
 * 304, have the real `size` (a 304 for the json format: SB_SIZE_UNKNOWN) but may have neither. A
 * reply must not be moved in memory. */
typedef struct {
    unsigned status;
    size_t header_count;
    uint64_t size;
    const char *text;
    sb_body *body;
    uint64_t body_offset;
    bool cheap;            /* reading all of the body takes some 50 us or less */
    bool borrows_body;     /* the call's body is still needed */
    bool is_bundle;        /* and not a single tensor */
    uint64_t memory_bytes; /* what the reply and the reading of it occupy */
    int rank;              /* of a single tensor, or else -1 */

    /* The api's own. */
    char *owned_text;
    size_t header_text_used;

    /* These come last, so that a new reply need not clear them. */
    int64_t dims[SB_MAX_RANK];
    sb_header headers[SB_MAX_HEADERS]; /* all but Content-Length */
    char header_text[3072];
} sb_reply;

/* Makes an empty 200. */
void sb_reply_init(sb_reply *reply);
void sb_reply_free(sb_reply *reply);

void sb_reply_header(sb_reply *reply, const char *name, const char *format, ...) SB_PRINTF(3);
void sb_reply_copied_header(sb_reply *reply, const char *name, const char *value);

/* `value` is not copied. */
void sb_reply_fixed_header(sb_reply *reply, const char *name, const char *value);

/* Takes the text over. Refuses one for which memory ran out. */
bool sb_reply_own_text(sb_reply *reply, sb_text *text, sb_error *error);

/* The same, with its Content-Type. */
bool sb_reply_own_json(sb_reply *reply, sb_text *text, sb_error *error);

/* As sb_body_read, within what the reply sends. */
size_t sb_reply_read(const sb_reply *reply, uint64_t offset, size_t size, void *out, int threads);

#endif
