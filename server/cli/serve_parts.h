#ifndef SB_SERVER_CLI_SERVE_PARTS_H
#define SB_SERVER_CLI_SERVE_PARTS_H

/* Gives the library what only the server has: more routes, OpenMP's teams and Nettle's hash. */
void sb_add_server_parts(void);

#endif
