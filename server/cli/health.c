/* `seedbed health`: a probe for images that hold no HTTP client. */
#include "server/cli/commands.h"
#include "server/config/address.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static const sb_usage usage = {
    .synopsis = "health [FLAGS]",
    .about = "Exits 0 if the server at this address answers /healthz within 3 seconds.\n",
    .tables = {sb_address_flags},
};

int sb_health_main(int argc, char **argv) {
    sb_flags_parse(&usage, argc, argv);
    /* The Unix socket is asked if there is one. Linux takes a connection to 0.0.0.0 or :: as one
     * to the loopback address. */
    sb_address addresses[SB_MOST_ADDRESSES];
    sb_address address = addresses[sb_addresses_from_flags(addresses) - 1];

    static const char request[] = "GET /healthz HTTP/1.0\r\n\r\n";
    static const char ready[] = "HTTP/1.1 200";
    const struct timeval patience = {.tv_sec = 3};
    char answer[sizeof ready] = "";
    int fd = socket(address.any.sa_family, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) ||
        connect(fd, &address.any, sb_address_size(&address)) ||
        send(fd, request, strlen(request), MSG_NOSIGNAL) < 0 ||
        recv(fd, answer, strlen(ready), MSG_WAITALL) < 0) {
        const char *cause = strerror(errno == EAGAIN || errno == EINPROGRESS ? ETIMEDOUT : errno);
        sb_quit(EXIT_FAILURE, "no answer from %s: %s", sb_address_text(&address).text, cause);
    }
    close(fd);
    if (strcmp(answer, ready) != 0) {
        sb_quit(EXIT_FAILURE, "%s is not ready: it answered \"%s\"", sb_address_text(&address).text,
                answer);
    }
    return EXIT_SUCCESS;
}
