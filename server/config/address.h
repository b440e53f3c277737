/* Where the server listens: --host and --port. */
#ifndef SB_ADDRESS_H
#define SB_ADDRESS_H

#include "server/config/flags.h"

#include <netinet/in.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} sb_address;

extern const sb_flag sb_address_flags[];

/* Exits if the host is no address. Names are not looked up, so that a static build works. */
sb_address sb_address_from_flags(void);

socklen_t sb_address_size(const sb_address *address);

/* "127.0.0.1:8080" or "[::1]:8080". */
sb_phrase sb_address_text(const sb_address *address);

#endif
