/* How the program tells of a fault. */
#ifndef SB_QUIT_H
#define SB_QUIT_H

#include "core/base/error.h"

#define SB_EXIT_USAGE 2

/* Prints "seedbed: ..." as one line on standard error, with all controls escaped. */
void sb_complain(const char *format, ...) SB_PRINTF(1);

/* The same, then exits. */
_Noreturn void sb_quit(int status, const char *format, ...) SB_PRINTF(2);

#endif
