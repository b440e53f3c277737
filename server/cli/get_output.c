#include "server/cli/get_output.h"

#include "server/cli/get_progress.h"
#include "server/config/flags.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int fd = STDOUT_FILENO;
static const char *shown_name = "standard output";
static char target[PATH_MAX], draft[PATH_MAX];
static volatile sig_atomic_t has_draft;

static void remove_draft(void) {
    if (has_draft) {
        unlink(draft);
    }
}

static void require(bool succeeded) {
    if (!succeeded) {
        const char *cause = strerror(errno);
        sb_progress_clear();
        sb_quit(EXIT_FAILURE, "cannot write %s: %s", shown_name, cause);
    }
}

/* Dying of the signal tells a shell's loop to stop too. */
static void on_signal(int number) {
    remove_draft();
    sb_progress_clear();
    signal(number, SIG_DFL);
    raise(number);
}

static void clean_up_on_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < SB_COUNT_OF(numbers); i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) { /* as under nohup */
            sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* ulimit -f becomes a failed write */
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

static void open_draft(mode_t mode) {
    memcpy(draft, target, sizeof draft);
    replace_name(draft, ".seedbed-XXXXXX");
    atexit(remove_draft);
    has_draft = true; /* beforehand, so that no signal finds the file unaccounted for */
    fd = mkstemp(draft);
    has_draft = fd >= 0;
    require(has_draft);
    fchmod(fd, mode); /* some file systems keep no modes */
}

static void open_path(const char *path) {
    shown_name = path;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    require(exists || errno == ENOENT); /* rules out a loop of links too */
    replace_name(target, path);
    follow_links(target);
    if (is_descriptor(target) || (exists && !S_ISREG(old.st_mode))) {
        fd = open(path, O_WRONLY | O_NOCTTY | (is_descriptor(target) ? O_APPEND : 0));
        require(fd >= 0);
    } else if (exists) {
        require(access(target, W_OK) == 0);
        open_draft(old.st_mode & ACCESSPERMS);
    } else {
        mode_t mask = umask(0);
        umask(mask);
        open_draft(DEFFILEMODE & ~mask);
    }
}

void sb_output_open(const char *path, bool binary) {
    clean_up_on_signals();
    if (path && strcmp(path, "-") != 0) {
        open_path(path);
    }
    if (binary && isatty(fd)) {
        sb_quit(SB_EXIT_USAGE, "binary output would garble the terminal; add -o FILE, pipe it, or "
                               "ask for format=json");
    }
}

void sb_output_write(const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, bytes + done, size - done);
        require(written >= 0);
        done += (size_t)written;
    }
}

void sb_output_finish(void) {
    require(close(fd) == 0);
    require(!has_draft || rename(draft, target) == 0);
    has_draft = false;
}
