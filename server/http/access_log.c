#include "server/http/access_log.h"

#include "api/base/text.h"
#include "server/config/address.h"
#include "server/http/log_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool is_open;

/* A named pipe that has no reader yet can be opened without waiting only for reading as well. */
static int open_for_appending(const char *path) {
    int flags = O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    int fd = open(path, O_WRONLY | flags, 0666);
    return fd < 0 && errno == ENXIO ? open(path, O_RDWR | flags, 0666) : fd;
}

void sb_access_log_open(const char *path) {
    if (!path) {
        return;
    }
    int fd = strcmp(path, "-") == 0 ? STDOUT_FILENO : open_for_appending(path);
    if (fd < 0) {
        sb_quit(EXIT_FAILURE, "cannot open the access log %s: %s", path, strerror(errno));
    }
    sb_log_writer_start(fd);
    is_open = true;
    tzset();
}

/* A client's bytes need not be UTF-8, which JSON demands. Percent-encoded as in a URL, any byte
 * stands in the log, and none can end the string or the line or steer a terminal. */
static void add_field(sb_text *line, const char *name, const char *text) {
    static const char digits[] = "0123456789ABCDEF";
    sb_text_add(line, ",\"");
    sb_text_add(line, name);
    sb_text_add(line, text ? "\":\"" : "\":null");
    if (!text) {
        return;
    }
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\') {
            sb_text_add_bytes(line, (char[]){'%', digits[*at >> 4], digits[*at & 15]}, 3);
        } else {
            sb_text_add_bytes(line, at, 1);
        }
    }
    sb_text_add(line, "\"");
}

static void add_time(sb_text *line) {
    struct timespec now;
    struct tm calendar;
    char second[32], text[64];
    timespec_get(&now, TIME_UTC);
    strftime(second, sizeof second, "%FT%T", gmtime_r(&now.tv_sec, &calendar));
    snprintf(text, sizeof text, "\"time\":\"%s.%03dZ\"", second, (int)(now.tv_nsec / 1000000));
    sb_text_add(line, text);
}

static sb_phrase client_of(const sb_exchange *exchange) {
    const struct sockaddr *client =
        MHD_get_connection_info(exchange->connection->mhd, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr;
    sb_address address = {.any = *client};
    memcpy(&address, client, sb_address_size(&address));
    return sb_address_text(&address);
}

void sb_access_log_write(const sb_exchange *exchange, const sb_outcome *outcome) {
    if (!is_open) {
        return;
    }
    char figures[128];
    snprintf(figures, sizeof figures,
             ",\"status\":%u,\"bytes\":%" PRIu64 ",\"seconds\":%.6f,\"complete\":%s}\n",
             outcome->status, outcome->bytes, (double)outcome->nanoseconds / 1e9,
             outcome->complete ? "true" : "false");
    sb_text line = {0};
    sb_text_add(&line, "{");
    add_time(&line);
    add_field(&line, "client", client_of(exchange).text);
    add_field(&line, "method", exchange->method);
    add_field(&line, "path", exchange->call.path);
    add_field(&line, "query", exchange->call.query);
    add_field(&line, "user_agent", exchange->user_agent);
    sb_text_add(&line, figures);
    sb_log_writer_add(line.failed ? NULL : line.data, line.size);
    free(line.data);
}
