/* The one listening socket. The first loop accepts, and deals connections out to all in turn. */
#ifndef SB_LISTENER_H
#define SB_LISTENER_H

#include "server/config/address.h"
#include "server/http/loop.h"

/* Returns the address with its real port. Exits on failure. */
sb_address sb_listener_start(sb_address address, sb_loop *loops, size_t loop_count);

#endif
