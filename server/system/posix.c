#include "server/system/system.h"

#ifndef _WIN32

#include "core/base/error.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

#ifdef __linux__
void sb_become_batch_thread(void) {
    if (sched_getscheduler(0) == SCHED_OTHER) {
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    }
}
#else
#define O_PATH O_RDONLY

void sb_become_batch_thread(void) {}
#endif

/* Takes up each of the descriptors 0 to 2 that is closed, so that no file or socket is mistaken
 * for it. Reading and writing them still fails. */
void sb_system_start(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0) {
            open("/", O_PATH); /* it gets the lowest free number; an image may lack /dev/null */
        }
    }
}

void sb_on_fatal_signal(void (*handler)(int number)) {
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
                                  SIGTERM, SIGXCPU, SIGUSR1, SIGUSR2};
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < SB_COUNT_OF(numbers); i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) { /* as under nohup */
            sigaction(numbers[i], &action, NULL);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* ulimit -f becomes a failed write */
}

/* Dying of the signal tells a shell's loop to stop too. PID 1 cannot, and so it exits. */
void sb_die_of(int number) {
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

void sb_straighten_path(char *path) { // NOLINT(readability-non-const-parameter): Windows writes
    (void)path;
}

bool sb_is_reserved_in_name(const char *name, const char *at) {
    (void)name;
    return *at == '/';
}

static mode_t mode_of_new_files(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Only root can give a file away. A group that stands in for the old one gets what anyone has. */
static mode_t inherit_owners(int fd, const struct stat *old) {
    mode_t mode = old->st_mode & 0777;
    bool same_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    return same_group ? mode : mode & (S_IRWXU | S_IRWXO | (mode & S_IRWXO) << 3);
}

int sb_create_like(char *pattern, const char *target, const struct stat *old) {
    (void)target;
    int fd = mkstemp(pattern);
    if (fd >= 0) {
        /* Some file systems keep no modes. */
        fchmod(fd, old ? inherit_owners(fd, old) : mode_of_new_files());
    }
    return fd;
}

bool sb_write_all(int fd, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, bytes + done, SB_MIN(size - done, INT_MAX));
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) { /* whoever made the pipe left it non-blocking */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else {
            return false;
        }
    }
    return true;
}

const char *sb_map_file(int fd, size_t size, void (*on_loss)(int number)) {
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_loss}, NULL);
    void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

#endif
