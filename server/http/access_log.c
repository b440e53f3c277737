#include "server/http/access_log.h"

#include "server/config/address.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static FILE *out;

void sb_access_log_open(const char *path) {
    static char buffer[128 << 10]; /* so that the longest line is still one write */
    if (!path) {
        return;
    }
    out = strcmp(path, "-") == 0 ? stdout : fopen(path, "ae");
    if (!out) {
        sb_quit(EXIT_FAILURE, "cannot open the access log %s: %s", path, strerror(errno));
    }
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    tzset();
}

/* A client's bytes need not be UTF-8, which JSON demands. Percent-encoded as in a URL, any byte
 * stands in the log, and none can end the string or the line or steer a terminal. */
static void print_field(const char *name, const char *text) {
    if (!text) {
        fprintf(out, ",\"%s\":null", name);
        return;
    }
    fprintf(out, ",\"%s\":\"", name);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\') {
            fprintf(out, "%%%02X", *at);
        } else {
            putc_unlocked(*at, out);
        }
    }
    putc_unlocked('"', out);
}

void sb_access_log_write(const sb_exchange *exchange, const sb_outcome *outcome) {
    if (!out) {
        return;
    }
    struct timespec now;
    struct tm calendar;
    char second[32];
    timespec_get(&now, TIME_UTC);
    strftime(second, sizeof second, "%FT%T", gmtime_r(&now.tv_sec, &calendar));
    const struct sockaddr *client =
        MHD_get_connection_info(exchange->connection->mhd, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    sb_address address = {.any = *client};
    memcpy(&address, client, sb_address_size(&address));

    flockfile(out);
    fprintf(out, "{\"time\":\"%s.%03ldZ\"", second, now.tv_nsec / 1000000);
    print_field("client", sb_address_text(&address).text);
    print_field("method", exchange->method);
    print_field("path", exchange->call.path);
    print_field("query", exchange->call.query);
    print_field("user_agent", exchange->user_agent);
    fprintf(out, ",\"status\":%u,\"bytes\":%" PRIu64 ",\"seconds\":%.6f,\"complete\":%s}\n",
            outcome->status, outcome->bytes, (double)outcome->nanoseconds / 1e9,
            outcome->complete ? "true" : "false");
    fflush(out);
    funlockfile(out);
}
