/* All that the commands need of a system and that differs between systems. They are written against
 * the POSIX that Linux and macOS share, and windows.h gives Windows the same. There too, arguments
 * and paths are UTF-8, and streams are binary. */
#ifndef SB_SYSTEM_H
#define SB_SYSTEM_H

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include "server/system/windows.h"
#elif defined(__APPLE__)
#define st_mtim st_mtimespec
#endif

/* Only glibc's allocator takes advice. */
#ifdef __GLIBC__
#include <malloc.h>
#else
#define mallopt(setting, value) ((void)0)
#define malloc_trim(padding) ((void)0)
#endif

/* Call it first. */
void sb_system_start(void);

/* This thread keeps its share of the CPU, but on waking does not push aside the one that has just
 * given it work and has more to send. */
void sb_become_batch_thread(void);

/* `handler` gets the signals that would end the program. It may be on any thread. */
void sb_on_fatal_signal(void (*handler)(int number));
_Noreturn void sb_die_of(int number);

/* Gives a path that the user wrote forward slashes, in place. */
void sb_straighten_path(char *path);

/* Whether the byte `at` would make a file's `name` invalid, or a device's or a stream's. */
bool sb_is_reserved_in_name(const char *name, const char *at);

/* As mkstemp. The file gets the permissions of `target`, whose status is `old`, or those of any new
 * file if that is NULL. */
int sb_create_like(char *pattern, const char *target, const struct stat *old);

/* These return false or NULL, with errno set, if they fail. `on_loss` is a signal's handler, for a
 * page that the file no longer has. */
bool sb_write_all(int fd, const char *bytes, size_t size);
const char *sb_map_file(int fd, size_t size, void (*on_loss)(int number));

#endif
