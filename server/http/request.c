#include "server/http/request.h"

#include "server/config/cors.h"
#include "server/config/settings.h"
#include "server/config/token.h"
#include "server/documents/embedded.h"
#include "server/http/metrics.h"
#include "server/http/upload.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_PAIRS 499 /* far more than there are fields */

typedef struct {
    const char *host, *content_length, *transfer_encoding, *content_encoding, *authorization,
        *origin, *preflight_method, *user_agent, *if_match, *if_none_match, *range, *if_range,
        *accept;
    const char *repeated; /* the name of a header that may stand only once */
    bool bad_name;
    sb_exchange *exchange;
} headers;

typedef enum { ONCE, LAST_COUNTS, JOINED } repetition;

#define HEADER(name, member, repeats)                                                              \
    { name, sizeof(name) - 1, offsetof(headers, member), repeats }

static const struct {
    const char *name;
    size_t length, offset;
    repetition repeats;
} known_headers[] = {
    HEADER("Host", host, ONCE),
    HEADER("Content-Length", content_length, ONCE),
    HEADER("Transfer-Encoding", transfer_encoding, ONCE),
    HEADER("Content-Encoding", content_encoding, ONCE),
    HEADER("Authorization", authorization, ONCE),
    HEADER("Origin", origin, ONCE),
    HEADER("Access-Control-Request-Method", preflight_method, LAST_COUNTS),
    HEADER("User-Agent", user_agent, LAST_COUNTS),
    HEADER("Accept", accept, LAST_COUNTS),
    HEADER("If-Match", if_match, JOINED),
    HEADER("If-None-Match", if_none_match, JOINED),
    HEADER("Range", range, ONCE),
    HEADER("If-Range", if_range, ONCE),
};

/* Several lines of a list are one list. */
static const char *join(sb_text *list, const char *so_far, const char *more) {
    if (!list->size) {
        sb_text_add(list, so_far);
    }
    sb_text_add(list, ", ");
    sb_text_add(list, more);
    return list->failed ? "" : list->data;
}

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   size_t length, const char *value, size_t value_length) {
    (void)kind, (void)value_length;
    headers *found = context;
    sb_exchange *exchange = found->exchange;
    found->bad_name |= strpbrk(name, " \t") != NULL;
    for (size_t i = 0; i < SB_COUNT_OF(known_headers); i++) {
        if (length != known_headers[i].length || strcasecmp(name, known_headers[i].name) != 0) {
            continue;
        }
        const char **slot = (const char **)((char *)found + known_headers[i].offset);
        if (*slot && known_headers[i].repeats == ONCE) {
            found->repeated = known_headers[i].name;
        } else if (*slot && known_headers[i].repeats == JOINED) {
            sb_text *list =
                slot == &found->if_match ? &exchange->if_match : &exchange->if_none_match;
            value = join(list, *slot, value);
        }
        *slot = value;
    }
    return MHD_YES;
}

static sb_method method_named(const char *name) {
    return strcmp(name, MHD_HTTP_METHOD_GET) == 0    ? SB_GET
           : strcmp(name, MHD_HTTP_METHOD_POST) == 0 ? SB_POST
           : strcmp(name, MHD_HTTP_METHOD_HEAD) == 0 ? SB_HEAD
                                                     : SB_OTHER_METHOD;
}

/* libmicrohttpd lets these pass, though a proxy in front may see the request end elsewhere. */
static bool refuse_bad_framing(sb_exchange *exchange, const headers *found, const char *version) {
    const char *fault = NULL;
    if (found->repeated) {
        fault = " stands more than once";
    } else if (found->bad_name) {
        fault = "a header's name holds a space";
    } else if (found->transfer_encoding && found->content_length) {
        fault = "give Content-Length or Transfer-Encoding, not both";
    } else if (found->transfer_encoding && strcasecmp(found->transfer_encoding, "chunked") != 0) {
        fault = "the only Transfer-Encoding allowed is chunked";
    } else if (!found->host && strcmp(version, MHD_HTTP_VERSION_1_0) != 0) {
        fault = "an HTTP/1.1 request needs a Host header";
    } else {
        return false;
    }
    sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_BAD_REQUEST, found->repeated, "%s%s",
                     found->repeated ? found->repeated : "", fault);
    exchange->body_expected = true; /* nothing that follows can be trusted to be a request */
    return true;
}

static bool refuse_many_pairs(sb_exchange *exchange) {
    size_t pairs = 1;
    for (const char *at = exchange->call.query; at && (at = strchr(at, '&')); at++) {
        pairs++;
    }
    if (pairs > MOST_PAIRS) {
        sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_URI_TOO_LONG, NULL,
                         "the query has %zu pairs; it may have %d", pairs, MOST_PAIRS);
    }
    return pairs > MOST_PAIRS;
}

static bool refuse_unless_reading(sb_exchange *exchange) {
    if (exchange->call.method & (SB_GET | SB_HEAD)) {
        return false;
    }
    sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_METHOD_NOT_ALLOWED, NULL,
                     "%s takes GET and HEAD", exchange->call.path);
    sb_reply_header(&exchange->reply, "Allow", "GET, HEAD");
    return true;
}

static void reply_with_text(sb_exchange *exchange, const char *type, const char *text) {
    exchange->has_reply = true;
    exchange->reply.status = MHD_HTTP_OK;
    exchange->reply.text = text;
    exchange->reply.size = strlen(text);
    sb_reply_header(&exchange->reply, "Content-Type", "%s", type);
    sb_reply_header(&exchange->reply, "Cache-Control", "no-store");
}

static void answer_health(sb_exchange *exchange) {
    if (exchange->connection->set->draining) {
        sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_SERVICE_UNAVAILABLE, NULL,
                         "the server is stopping");
    } else if (!refuse_unless_reading(exchange)) {
        reply_with_text(exchange, "application/json", "{\"status\":\"ok\"}\n");
    }
}

static void answer_metrics(sb_exchange *exchange) {
    if (refuse_unless_reading(exchange)) {
        return;
    }
    exchange->text = sb_metrics_text();
    if (exchange->text) {
        reply_with_text(exchange, "text/plain; version=0.0.4; charset=utf-8", exchange->text);
    } else {
        sb_exchange_refuse_no_memory(exchange);
    }
}

static void refuse_stranger(sb_exchange *exchange, const headers *found) {
    bool tried = found->authorization != NULL;
    if (strcmp(exchange->call.path, "/") == 0 && found->accept &&
        strstr(found->accept, "text/html")) {
        /* A browser cannot send a bearer token for a page; the page itself asks for one. */
        sb_reply_page(sb_exchange_refusal(exchange), MHD_HTTP_UNAUTHORIZED);
    } else {
        sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_UNAUTHORIZED, "Authorization",
                         "%s; send the header \"Authorization: Bearer TOKEN\"",
                         tried ? "that is not this server's token" : "this server demands a token");
    }
    sb_reply_header(&exchange->reply, "WWW-Authenticate", "Bearer realm=\"seedbed\"%s",
                    tried ? ", error=\"invalid_token\"" : "");
}

static void expect_body(sb_exchange *exchange, const headers *found) {
    const sb_route *route = sb_route_of_path(exchange->call.path);
    if (!route || !(route->methods & exchange->call.method)) {
        /* 404 or 405, whatever the body is. */
        sb_api_answer(&sb_settings.limits, &(sb_progress){0}, &exchange->call, &exchange->reply);
        exchange->has_reply = true;
    } else if (exchange->call.method != SB_POST) {
        sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_BAD_REQUEST, "body",
                         "%s takes no body; send it with POST", exchange->method);
    } else if (found->content_encoding && strcasecmp(found->content_encoding, "identity") != 0) {
        sb_reply_problem(sb_exchange_refusal(exchange), MHD_HTTP_BAD_REQUEST, "Content-Encoding",
                         "a compressed body cannot be read; send it as it is");
    } else {
        sb_upload_start(exchange);
    }
}

void sb_request_screen(sb_exchange *exchange, const char *version) {
    headers found = {.exchange = exchange};
    MHD_get_connection_values_n(exchange->connection->mhd, MHD_HEADER_KIND, note_header, &found);
    sb_call *call = &exchange->call;
    call->method = method_named(exchange->method);
    call->if_match = found.if_match;
    call->if_none_match = found.if_none_match;
    call->range = found.range;
    call->if_range = found.if_range;
    call->private_cache = sb_token_required();
    exchange->origin = found.origin;
    exchange->user_agent = found.user_agent;

    exchange->declared_size = found.content_length ? strtoull(found.content_length, NULL, 10) : 0;
    exchange->body_chunked = found.transfer_encoding != NULL;
    exchange->body_expected = exchange->body_chunked || exchange->declared_size > 0;
    bool admitted = sb_connection_admit(exchange->connection);

    if (refuse_bad_framing(exchange, &found, version) || refuse_many_pairs(exchange)) {
        return;
    }
    if (exchange->if_match.failed || exchange->if_none_match.failed) {
        sb_exchange_refuse_no_memory(exchange);
    } else if (strcmp(call->path, SB_HEALTH_PATH) == 0) {
        answer_health(exchange);
    } else if (!admitted) {
        sb_exchange_refuse_busy(exchange, &sb_budgets.connections);
    } else if (found.preflight_method && strcmp(exchange->method, MHD_HTTP_METHOD_OPTIONS) == 0 &&
               sb_cors_allows(found.origin)) {
        /* Browsers send no credentials with it. */
        sb_cors_answer_preflight(&exchange->reply);
        exchange->has_reply = true;
    } else if (!sb_token_accepts(found.authorization)) {
        refuse_stranger(exchange, &found);
    } else if (strcmp(call->path, SB_METRICS_PATH) == 0) {
        answer_metrics(exchange);
    } else if (exchange->body_expected) {
        expect_body(exchange, &found);
    }
}
