#include "api/reply/conditional.h"

#include "api/reply/problem.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"

/* Tags hold no quotes, so searching with ours finds complete tags only. */
static bool lists_etag(const char *list, const char *etag, bool weak_matches) {
    list += strspn(list, BLANKS);
    for (const char *at = list; (at = strstr(at, etag)); at++) {
        if (weak_matches || at - list < 2 || strncmp(at - 2, "W/", 2) != 0) {
            return true;
        }
    }
    return list[0] == '*' && !list[1 + strspn(list + 1, BLANKS)];
}

static bool is_etag(const char *value, const char *etag) {
    value += strspn(value, BLANKS);
    size_t length = strlen(etag);
    return strncmp(value, etag, length) == 0 && !value[length + strspn(value + length, BLANKS)];
}

/* One that overflows is as good as the largest. */
static bool take_position(const char **text, uint64_t *position) {
    *text += strspn(*text, BLANKS);
    if (!isdigit((unsigned char)**text)) {
        return false;
    }
    char *end;
    *position = strtoull(*text, &end, 10);
    *text = end + strspn(end, BLANKS);
    return true;
}

/* Returns false for anything but one well-formed byte range, which then gets the whole body. So
 * does a suffix of an empty body, which RFC 9110 calls satisfiable, though no Content-Range can say
 * it. */
static bool parse_range(const char *text, uint64_t size, uint64_t *first, uint64_t *end) {
    text += strspn(text, BLANKS);
    if (strncasecmp(text, "bytes=", 6) != 0) {
        return false;
    }
    text += 6;
    uint64_t last = UINT64_MAX;
    bool has_first = take_position(&text, first);
    if (*text++ != '-') {
        return false;
    }
    bool has_last = take_position(&text, &last);
    if (*text || (has_first ? last < *first : !has_last || (last && !size))) {
        return false;
    }
    *first = has_first ? *first : size - SB_MIN(last, size);
    *end = has_first && last < size ? last + 1 : size;
    return true;
}

/* A 304 carries no description of the body. */
static void drop_content_type(sb_reply *reply) {
    for (size_t i = 0; i < reply->header_count; i++) {
        if (strcmp(reply->headers[i].name, "Content-Type") == 0) {
            reply->headers[i] = reply->headers[--reply->header_count];
        }
    }
}

void sb_reply_conditionally(const sb_call *call, const sb_etag *etag, bool takes_ranges,
                            sb_reply *reply) {
    if (call->if_match && !lists_etag(call->if_match, etag->text, false)) {
        sb_reply_free(reply);
        sb_reply_problem(reply, 412, "If-Match", "If-Match does not list this request's ETag, %s",
                         etag->text);
        return;
    }
    sb_reply_copied_header(reply, "ETag", etag->text);
    sb_reply_fixed_header(reply, "Cache-Control",
                          call->private_cache ? "private, max-age=86400" : "public, max-age=86400");
    sb_reply_fixed_header(reply, "Accept-Ranges", takes_ranges ? "bytes" : "none");
    if (call->if_none_match && lists_etag(call->if_none_match, etag->text, true)) {
        reply->status = 304;
        drop_content_type(reply);
        return;
    }
    uint64_t size = reply->size, first = 0, end = 0;
    if (!takes_ranges || !call->range || call->method == SB_HEAD ||
        (call->if_range && !is_etag(call->if_range, etag->text)) ||
        !parse_range(call->range, size, &first, &end)) {
        return;
    }
    if (first >= size) {
        sb_reply_free(reply);
        sb_reply_problem(reply, 416, "Range",
                         "Range \"%.80s\" selects nothing: the body has %" PRIu64 " bytes",
                         call->range, size);
        sb_reply_header(reply, "Content-Range", "bytes */%" PRIu64, size);
        return;
    }
    reply->status = 206;
    reply->body_offset = first;
    reply->size = end - first;
    sb_reply_header(reply, "Content-Range", "bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, first,
                    end - 1, size);
}
