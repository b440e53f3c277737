/* The optional bearer token. Only its hash is kept. */
#ifndef SB_TOKEN_H
#define SB_TOKEN_H

#include <stdbool.h>

/* From `path` if it is not NULL, else from SEEDBED_TOKEN. Exits if the token is unusable. */
void sb_token_load(const char *path);

bool sb_token_required(void);

/* Takes the Authorization header, or NULL. */
bool sb_token_accepts(const char *authorization);

#endif
