#include "server/config/address.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <uv.h>

static const char *host = "127.0.0.1";
static uint64_t port = 8080;
static bool port_given;
static const char *socket_path;

const sb_flag sb_address_flags[] = {
    {"host", SB_FLAG_TEXT, &host, "IP address; 0.0.0.0 or :: is every interface",
     .placeholder = "ADDRESS"},
    {"port", SB_FLAG_NUMBER, &port, "TCP port; 0 picks a free one", .most = UINT16_MAX,
     .given = &port_given},
    {"unix-socket", SB_FLAG_TEXT, &socket_path, "a Unix socket, in place of the default port",
     .placeholder = "PATH"},
    {0},
};

static sb_address tcp_address(void) {
    size_t length = strlen(host);
    bool bracketed = host[0] == '[' && host[length - 1] == ']';
    char bare[128];
    snprintf(bare, sizeof bare, "%.*s", (int)length - 2 * bracketed, host + bracketed);

    sb_address address;
    if (uv_ip4_addr(strcasecmp(bare, "localhost") ? bare : "127.0.0.1", (int)port, &address.v4) &&
        uv_ip6_addr(bare, (int)port, &address.v6)) {
        sb_quit(SB_EXIT_USAGE, "--host takes an IPv4 or IPv6 address or localhost, not \"%s\"",
                host);
    }
    return address;
}

static sb_address unix_address(void) {
    sb_address address = {.local = {.sun_family = AF_UNIX}};
    size_t length = strlen(socket_path);
    if (length >= sizeof address.local.sun_path) {
        sb_quit(SB_EXIT_USAGE, "--unix-socket takes a path of at most %zu bytes, not %zu",
                sizeof address.local.sun_path - 1, length);
    }
    memcpy(address.local.sun_path, socket_path, length);
    return address;
}

size_t sb_addresses_from_flags(sb_address addresses[SB_MOST_ADDRESSES]) {
    size_t count = 0;
    if (!socket_path || port_given) {
        addresses[count++] = tcp_address();
    }
    if (socket_path) {
        addresses[count++] = unix_address();
    }
    return count;
}

socklen_t sb_address_size(const sb_address *address) {
    if (address->any.sa_family == AF_UNIX) {
        return sizeof address->local;
    }
    return address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
}

sb_phrase sb_address_text(const sb_address *address) {
    char name[INET6_ADDRSTRLEN] = "";
    uv_ip_name(&address->any, name, sizeof name);
    sb_phrase phrase;
    if (address->any.sa_family == AF_UNIX) {
        snprintf(phrase.text, sizeof phrase.text, "unix:%.*s", (int)sizeof address->local.sun_path,
                 address->local.sun_path);
    } else if (address->any.sa_family == AF_INET6) {
        snprintf(phrase.text, sizeof phrase.text, "[%s]:%u", name, ntohs(address->v6.sin6_port));
    } else {
        snprintf(phrase.text, sizeof phrase.text, "%s:%u", name, ntohs(address->v4.sin_port));
    }
    return phrase;
}
