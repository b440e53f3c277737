#include "server/cli/tensor_file.h"

#include "server/cli/bar.h"
#include "server/cli/operand.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static struct {
    int fd;
    struct stat status;
} mapped = {.fd = -1};

/* It handles SIGBUS too, which is how a mapping reports a page that is gone. */
static void quit_as_changed(int unused) {
    static const char line[] = "seedbed: the file changed while it was read, or its disk failed\n";
    (void)unused;
    sb_bar_clear();
    while (write(STDERR_FILENO, line, sizeof line - 1) < 0 && errno == EINTR) {
    }
    _exit(SB_EXIT_USAGE);
}

/* A large file then takes no memory of its own. */
static const char *map(const char *path, size_t *size) {
    mapped.fd = open(path, O_RDONLY);
    if (mapped.fd < 0 || fstat(mapped.fd, &mapped.status) != 0) {
        return NULL;
    }
    *size = (size_t)mapped.status.st_size;
    return sb_map_file(mapped.fd, *size, quit_as_changed);
}

static const char *read_stream(const char *path, uint64_t limit, size_t *size) {
    const char *bytes = sb_read_file(path, limit, size);
    if (bytes && *size > limit) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" is far longer than expected: over %" PRIu64
                " bytes; save it as a file, and name that",
                path, limit);
    }
    return bytes;
}

const char *sb_tensor_file_load(const char *path, uint64_t most_piped_bytes, size_t *size) {
    struct stat status;
    bool is_regular = strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
                      S_ISREG(status.st_mode) && status.st_size > 0;
    static const char *volatile bytes; /* so that a leak checker sees it held */
    bytes = is_regular ? map(path, size) : read_stream(path, most_piped_bytes, size);
    if (!bytes) {
        sb_quit(SB_EXIT_USAGE, "cannot read \"%s\": %s", path, strerror(errno));
    }
    return bytes;
}

void sb_tensor_file_require_unchanged(void) {
    const struct stat *before = &mapped.status;
    struct stat now;
    if (mapped.fd >= 0 && (fstat(mapped.fd, &now) != 0 || now.st_size != before->st_size ||
                           now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
                           now.st_mtim.tv_nsec != before->st_mtim.tv_nsec)) {
        quit_as_changed(0);
    }
}
