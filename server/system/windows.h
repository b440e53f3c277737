/* The POSIX calls that Windows' C library lacks, or gives another meaning. Include system.h. */
#ifndef SB_SYSTEM_WINDOWS_H
#define SB_SYSTEM_WINDOWS_H

#include <stdint.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#undef stat
#undef fstat
#undef PATH_MAX
#undef NAME_MAX
#define PATH_MAX 4096
#define NAME_MAX 255
#define O_NOCTTY 0
#define S_IFLNK 0xA000
#define S_ISLNK(mode) (((mode)&S_IFMT) == S_IFLNK)

#define stat sb_windows_stat /* the struct, and the function */
#define lstat sb_windows_lstat
#define fstat sb_windows_fstat
#define readlink sb_windows_readlink
#define rename sb_windows_rename
#define mkdir(path, mode) mkdir(path)
#define mkdtemp sb_windows_mkdtemp
#define isatty sb_windows_isatty
#define fsync _commit

struct stat {
    unsigned st_mode; /* only the kind of file */
    uint64_t st_dev, st_ino;
    int64_t st_size;
    struct timespec st_mtim;
};

int stat(const char *path, struct stat *status);
int lstat(const char *path, struct stat *status);
int fstat(int fd, struct stat *status);
ssize_t readlink(const char *path, char *target, size_t room);
int rename(const char *from, const char *to);
char *mkdtemp(char *pattern);
int isatty(int fd);

#endif
