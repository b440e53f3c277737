/* `seedbed check FILE --sketch TEXT`. */
#ifndef SB_CLI_SKETCH_H
#define SB_CLI_SKETCH_H

/* `name` may be NULL. Returns the exit status. */
int sb_check_sketch(const char *path, const char *name, const char *expected, const char *rtol);

#endif
