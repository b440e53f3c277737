/* The two ways in which a request comes: as in HTTP, but without the transport; or as text. */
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
} sb_call;

/* Whether the body is a .npy file rather than JSON. It looks at method, path and query only. */
bool sb_call_is_upload(const sb_call *call);

/* A tensor or a bundle as text: JSON, a query string or a URL. Zero is each member's default. */
typedef struct {
    /* The limit on a JSON body is enforced, so a longer text may be cut just past it. */
    const char *text;
    size_t size;
    const char *format;         /* replaces the request's own */
    const char *default_format; /* for a request that names none */
    /* The caller takes a bundle's tensors one by one (body/shards.h), so it may be in any format
     * that has a header and then raw bytes. Otherwise it must be safetensors or indexed. The caller
     * also has a use for a single tensor's name. */
    bool by_parts;
    /* Gives the .npy file that an x of "@PATH" names. The caller keeps it as long as the reply. */
    char *(*read_upload)(const char *path, size_t *size);
    bool skips_identity; /* as in sb_call */

    bool names_format; /* set by the api: the request has a format of its own */
} sb_text_request;

#endif
