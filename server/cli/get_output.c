#include "server/cli/get_output.h"

#include "server/cli/get_drafts.h"
#include "server/cli/operand.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int fd = STDOUT_FILENO;
static const char *shown_name = "standard output";
static char target[PATH_MAX];
static bool replaces_files;

static void require(bool succeeded) {
    sb_require_written(succeeded, shown_name);
}

/* Puts `name` in place of the last part of `path`, or of all of it if `name` is absolute. */
static void replace_name(char path[PATH_MAX], const char *name) {
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    size_t kept = slash ? (size_t)(slash + 1 - path) : 0, size = strlen(name) + 1;
    errno = ENAMETOOLONG;
    require(kept + size <= PATH_MAX);
    memcpy(path + kept, name, size);
}

/* The file behind /dev/stdout or /dev/fd/3 is already open, so replacing it would reach no one. */
static bool is_descriptor(const char *path) {
    return strstr(path, "/dev/fd/") == path || strstr(path, "/proc/") == path;
}

/* realpath would fail on a link to a file that is not there yet. */
static void follow_links(char path[PATH_MAX]) {
    char link[PATH_MAX];
    while (!is_descriptor(path)) {
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length < 0) {
            return;
        }
        link[length] = '\0';
        replace_name(path, link);
    }
}

/* `old` is the regular file that will be replaced, or NULL. */
static void open_draft_over(const struct stat *old) {
    require(!old || access(target, W_OK) == 0);
    replaces_files = old || sb_drafts_displace_any();
    fd = sb_draft_open(target, old);
    require(fd >= 0);
}

static void open_path(const char *path) {
    shown_name = path;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    require(exists || errno == ENOENT); /* rules out a loop of links too */
    if (exists && S_ISDIR(old.st_mode)) {
        sb_quit(EXIT_FAILURE, "cannot write %s: %s. To fill it, write -o %s/", path,
                strerror(EISDIR), path);
    }
    if (exists) {
        sb_refuse_if_input(path, &old);
    }
    replace_name(target, path);
    follow_links(target);
    if (is_descriptor(target) || (exists && !S_ISREG(old.st_mode))) {
        fd = open(path, O_WRONLY | O_NOCTTY | (is_descriptor(target) ? O_APPEND : 0));
        require(fd >= 0);
    } else {
        open_draft_over(exists ? &old : NULL);
    }
}

void sb_output_open(const char *path, bool binary) {
    sb_drafts_start();
    struct stat given;
    if (path && strcmp(path, "-") != 0) {
        open_path(path);
    } else if (fstat(fd, &given) == 0) {
        sb_refuse_if_input(shown_name, &given);
    }
    if (binary && isatty(fd)) {
        sb_quit(SB_EXIT_USAGE, "binary output would garble the terminal; add -o FILE, pipe it, or "
                               "ask for format=json");
    }
}

/* `path` ends in a slash. Only what is missing is made, so never a drive or a network share. */
static void make_folders(char *path) {
    char *end = path + strlen(path) - 1;
    struct stat status;
    if (end < path || stat(path, &status) == 0) {
        return;
    }
    *end = '\0';
    char *slash = strrchr(path, '/');
    char *name = slash ? slash + 1 : path, first = *name;
    *name = '\0';
    make_folders(path);
    *name = first;
    require(mkdir(path, 0777) == 0 || errno == EEXIST);
    *end = '/';
}

void sb_output_make_folder(const char *folder) {
    sb_drafts_start();
    shown_name = folder;
    replace_name(target, folder);
    make_folders(target);
    require(access(folder, W_OK) == 0);
}

void sb_output_open_in(const char *folder, const char *name) {
    target[0] = '\0';
    replace_name(target, folder);
    replace_name(target, name);
    shown_name = target;
    struct stat old;
    bool exists = lstat(target, &old) == 0;
    open_draft_over(exists && S_ISREG(old.st_mode) ? &old : NULL);
}

void sb_output_write(const char *bytes, size_t size) {
    require(sb_write_all(fd, bytes, size));
}

/* A new name can reach the disk before the data does, so a power cut could take both the old file
 * and the new. Where nothing is replaced, nothing is at stake. Some file systems cannot sync. */
void sb_output_close(void) {
    require(!replaces_files || fsync(fd) == 0 || errno == EINVAL || errno == ENOTSUP);
    require(close(fd) == 0);
}
