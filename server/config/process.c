#include "server/config/process.h"

#include "core/base/error.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

static const char *ignored_binding;

/* Under these variables libgomp pins the first thread as it loads, and so every thread that the
 * program starts, to one CPU. They are replaced in place, since libc is not ready for setenv. */
static void turn_binding_off(int argc, char **argv, char **environment) {
    (void)argc, (void)argv;
    static const char *const names[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"};
    static char off[] = "OMP_PROC_BIND=false";
    for (char **entry = environment; *entry; entry++) {
        for (size_t i = 0; i < SB_COUNT_OF(names); i++) {
            size_t length = strlen(names[i]);
            if (strncmp(*entry, names[i], length) == 0 && (*entry)[length] == '=' &&
                strcmp(*entry, off) != 0) {
                ignored_binding = names[i];
                *entry = off;
            }
        }
    }
}

/* glibc calls what stands in this section before it initialises any library. */
__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(
    int, char **, char **) = turn_binding_off;

const char *sb_ignored_binding(void) {
    return ignored_binding;
}

void sb_restart_without_spinning(char **argv) {
    char path[PATH_MAX];
    size_t size = sizeof path;
    if (getenv("OMP_WAIT_POLICY") || setenv("OMP_WAIT_POLICY", "passive", 0) != 0 ||
        uv_exepath(path, &size) != 0) {
        return;
    }
    if (ignored_binding) {
        setenv(ignored_binding, "", 1); /* so that the new process, too, can say that it was set */
    }
    execv(path, argv);
}
