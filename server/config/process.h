/* Undoing what a process can inherit that would trip it up. */
#ifndef SB_PROCESS_H
#define SB_PROCESS_H

/* The name of a variable that asked OpenMP to bind threads to CPUs, or NULL. It has no effect. */
const char *sb_ignored_binding(void);

/* libgomp's threads spin for milliseconds after each region unless told otherwise, and it reads
 * the setting before main. So this starts the program again with that setting, unless the user has
 * chosen one. If that fails, the only loss is the CPU time. */
void sb_restart_without_spinning(char **argv);

#endif
