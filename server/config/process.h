/* Undoing what a process can inherit that would trip it up. */
#ifndef SB_PROCESS_H
#define SB_PROCESS_H

/* Takes up each of the descriptors 0 to 2 that is closed, so that no file or socket is mistaken
 * for it. Reading and writing them still fails. */
void sb_reserve_standard_descriptors(void);

/* The name of a variable that asked OpenMP to bind threads to CPUs, or NULL. It has no effect. */
const char *sb_ignored_binding(void);

#endif
