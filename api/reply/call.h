/* An HTTP request, without its transport. */
#ifndef SB_API_REPLY_CALL_H
#define SB_API_REPLY_CALL_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { SB_GET = 1, SB_HEAD = 2, SB_POST = 4, SB_OTHER_METHOD = 8 } sb_method;

typedef struct {
    sb_method method;
    const char *path;
    const char *query; /* as sent, still percent-encoded, without "?"; NULL if there is none */
    /* Each header is NULL if it was not sent. Repeated lines of a list are joined with commas. */
    const char *if_match, *if_none_match, *range, *if_range;
    char *body; /* aligned as from malloc; an upload is rewritten in place */
    size_t body_size;
    bool private_cache;  /* the server demands a token */
    bool skips_identity; /* the caller reads neither ETag nor Content-Location */
    bool uses_name;      /* the caller finds or files the tensor by its name */
    const void *resume; /* an sb_checkpoint to draw from, which outlives the reply; not over HTTP */
    const struct sb_json *json; /* the api's own: the body, if it has been parsed beforehand */
} sb_call;

/* Whether the body is a .npy file rather than JSON. It looks at method, path and query only. */
bool sb_call_is_upload(const sb_call *call);

#endif
