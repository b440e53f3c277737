/* Writes the log's lines from a thread of its own, so that a log which is slow, unread or full
 * never holds up a request. Lines that cannot be written are dropped, and counted. */
#ifndef SB_LOG_WRITER_H
#define SB_LOG_WRITER_H

#include <stddef.h>
#include <stdint.h>

/* Exits on failure. */
void sb_log_writer_start(int fd);

/* `line` ends in a newline. NULL stands for a line that could not be made. */
void sb_log_writer_add(const char *line, size_t size);

uint64_t sb_log_writer_dropped(void);

/* Waits for the last lines to be written, but no more than a second. */
void sb_log_writer_finish(void);

#endif
