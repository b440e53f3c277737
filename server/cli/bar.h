/* A progress bar on standard error, if that is a terminal and the work takes long. */
#ifndef SB_BAR_H
#define SB_BAR_H

#include <stdint.h>

/* `bytes` is the whole work's size, or 0 if unknown. */
void sb_bar_start(uint64_t bytes);

/* `done` runs from 0 to 1. */
void sb_bar_show(double done);

/* The same after `bytes` more of the work. */
void sb_bar_advance(uint64_t bytes);

/* Safe in a signal handler. */
void sb_bar_clear(void);

#endif
