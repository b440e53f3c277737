/* Giving freed memory back to the system. glibc keeps what is freed in the middle of a heap, so
 * the process would otherwise stay as large as it was at its busiest. */
#ifndef SB_TRIM_H
#define SB_TRIM_H

#include "server/work/pool.h"

/* Call it for one loop. */
void sb_trim_start(sb_jobs *jobs);

/* Has it done within a second or so. Any thread may call this, as often as it likes. */
void sb_trim_soon(void);

#endif
