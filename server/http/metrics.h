/* Counters for the process, and their text for Prometheus. */
#ifndef SB_METRICS_H
#define SB_METRICS_H

#include "core/base/error.h"

/* How a request ended. */
typedef struct {
    unsigned status;
    bool complete; /* all of the response was handed to the kernel */
    uint64_t bytes, nanoseconds;
} sb_outcome;

void sb_metrics_init(size_t loop_count);

void sb_metrics_count(const char *path, const sb_outcome *outcome);

/* Bodies' bytes count as they pass, since one download may last for hours. */
void sb_metrics_count_sent(uint64_t bytes);
void sb_metrics_count_received(uint64_t bytes);

/* From malloc, or NULL. */
char *sb_metrics_text(void);

#endif
