/* Where the server listens: --host, --port and --unix-socket. */
#ifndef SB_ADDRESS_H
#define SB_ADDRESS_H

#include "server/config/flags.h"

#include <netinet/in.h>
#include <sys/un.h>

#define SB_MOST_ADDRESSES 2

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
} sb_address;

extern const sb_flag sb_address_flags[];

/* Gives the port, then the Unix socket, and returns how many that is. Beside a Unix socket, there
 * is a port only if one was asked for. Exits if a flag holds no address. Host names are not looked
 * up, so that a static build works. */
size_t sb_addresses_from_flags(sb_address addresses[SB_MOST_ADDRESSES]);

socklen_t sb_address_size(const sb_address *address);

/* "127.0.0.1:8080", "[::1]:8080" or "unix:/run/seedbed.sock". */
sb_phrase sb_address_text(const sb_address *address);

#endif
