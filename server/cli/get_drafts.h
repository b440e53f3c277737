/* Files that are written under another name, and get their own only when all are whole. A failure
 * or a signal leaves the old files or the new ones. Each function exits if it fails. */
#ifndef SB_GET_DRAFTS_H
#define SB_GET_DRAFTS_H

#include "server/system/system.h"

/* Unless it `succeeded`, exits with errno as the reason why `path` cannot be written. */
void sb_require_written(bool succeeded, const char *path);

/* From now on, any end of the program removes the drafts and erases the progress bar. */
void sb_drafts_start(void);

/* Returns the descriptor of a draft for `target`, or -1 with errno set. It takes the mode and the
 * owners of `old`, unless that is NULL. */
int sb_draft_open(const char *target, const struct stat *old);

/* Gives the only draft its name, in one step. Without a draft it does nothing. */
void sb_draft_commit(void);

/* Marks a file of the drafts' folder, to go when they get their names. */
void sb_drafts_displace(const char *path);
bool sb_drafts_displace_any(void);

/* Gives all drafts their names, which must be free once the displaced files are gone. */
void sb_drafts_commit_set(void);

#endif
