/* The task that writes a tensor's summary. */
#ifndef SB_API_SUMMARY_SUMMARY_H
#define SB_API_SUMMARY_SUMMARY_H

#include "api/task.h"

extern const sb_task_kind sb_summary_task;

#endif
