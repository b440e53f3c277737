#include "server/config/cors.h"

#include "server/config/quit.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define MOST_ORIGINS 64

static struct {
    const char *text;
    size_t length;
} allowed[MOST_ORIGINS];
static size_t allowed_count;
static bool any_allowed;

static bool is_origin(const char *text, size_t length) {
    const char *separator = memmem(text, length, "://", strlen("://"));
    if (!separator || separator == text) {
        return false;
    }
    const char *host = separator + strlen("://");
    for (const char *at = host; at < text + length; at++) {
        if (!isalnum((unsigned char)*at) && !strchr(".-_:[]", *at)) {
            return false;
        }
    }
    return host < text + length;
}

/* Browsers send neither a final slash nor the scheme's own port. */
static size_t length_as_sent(const char *text, size_t length) {
    length -= text[length - 1] == '/';
    const char *port = strncasecmp(text, "https:", strlen("https:")) == 0 ? ":443" : ":80";
    size_t size = strlen(port);
    return length > size && memcmp(text + length - size, port, size) == 0 ? length - size : length;
}

void sb_cors_allow(const char *origins) {
    static const char separators[] = ", \t\r\n";
    while (origins && *(origins += strspn(origins, separators))) {
        size_t given = strcspn(origins, separators);
        size_t length = length_as_sent(origins, given);
        if (given == 1 && *origins == '*') {
            any_allowed = true;
        } else if (!is_origin(origins, length)) {
            sb_quit(SB_EXIT_USAGE,
                    "--cors-origins takes * or origins such as https://example.com:8443, not "
                    "\"%.*s\"",
                    (int)given, origins);
        } else if (allowed_count == MOST_ORIGINS) {
            sb_quit(SB_EXIT_USAGE, "--cors-origins takes at most %d origins", MOST_ORIGINS);
        } else {
            allowed[allowed_count].text = origins;
            allowed[allowed_count++].length = length;
        }
        origins += given;
    }
}

bool sb_cors_allows(const char *origin) {
    for (size_t i = 0; origin && i < allowed_count; i++) {
        if (strlen(origin) == allowed[i].length &&
            strncasecmp(origin, allowed[i].text, allowed[i].length) == 0) {
            return true;
        }
    }
    return any_allowed;
}

void sb_cors_answer_preflight(sb_reply *reply) {
    reply->status = MHD_HTTP_NO_CONTENT;
    sb_reply_header(reply, "Access-Control-Allow-Methods", "GET, HEAD, POST");
    sb_reply_header(reply, "Access-Control-Allow-Headers",
                    "Authorization, Content-Type, If-Match, If-None-Match, If-Range, Range");
    sb_reply_header(reply, "Access-Control-Max-Age", "7200");
}

bool sb_cors_add_headers(struct MHD_Response *response, const char *origin, const sb_reply *reply) {
    /* Also without an Origin, or a cache would hand that answer to a page. */
    if (allowed_count && !any_allowed && !MHD_add_response_header(response, "Vary", "Origin")) {
        return false;
    }
    if (!sb_cors_allows(origin)) {
        return true;
    }
    sb_phrase names = {"Content-Length"};
    for (size_t i = 0; i < reply->header_count; i++) {
        sb_phrase_list(&names, reply->headers[i].name);
    }
    return MHD_add_response_header(response, "Access-Control-Allow-Origin",
                                   any_allowed ? "*" : origin) &&
           MHD_add_response_header(response, "Access-Control-Expose-Headers", names.text);
}
