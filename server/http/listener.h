/* The listening sockets. The first loop accepts, and deals connections out to all in turn. */
#ifndef SB_LISTENER_H
#define SB_LISTENER_H

#include "server/config/address.h"
#include "server/http/loop.h"

/* Puts the real port in place of 0. Exits on failure. */
void sb_listener_start(sb_address *addresses, size_t count, sb_loop *loops, size_t loop_count);

#endif
