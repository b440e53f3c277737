#include "server/config/settings.h"

#include "core/fill/selfcheck.h"
#include "core/isa/dispatch.h"
#include "core/platform/system.h"
#include "server/config/cpus.h"
#include "server/system/system.h"

#include <stdlib.h>

#define MOST_THREADS 1024
#define LISTED_ISA(isa, runs, unused) ", " #isa

struct sb_settings sb_settings = {
    .isa = "auto",
    .limits =
        {
#define SB_LIMIT(member, flag, initial, what) .member = (initial),
#include "api/base/limits.def"
#undef SB_LIMIT
        },
};

const sb_flag sb_settings_flags[] = {
    {"threads", SB_FLAG_NUMBER, &sb_settings.threads, "CPUs to use [all that it may]", .least = 1,
     .most = MOST_THREADS},
    {"isa", SB_FLAG_TEXT, &sb_settings.isa, "instruction set: auto" SB_ISAS(LISTED_ISA, 0),
     .placeholder = "NAME"},
#define SB_LIMIT(member, flag, initial, what)                                                      \
    {flag, SB_FLAG_NUMBER, &sb_settings.limits.member, .help = (what)},
#include "api/base/limits.def"
#undef SB_LIMIT
    {0},
};

/* By default glibc moves these thresholds with the load, and may then keep a freed upload for good.
 * Fixed, they recycle a body's chunks while they are warm and return anything larger. */
static void tune_allocator(void) {
    mallopt(M_MMAP_THRESHOLD, 3 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

void sb_settings_apply(void) {
    tune_allocator();
    if (!sb_settings.threads) {
        unsigned cpus = (unsigned)sb_cpu_count();
        unsigned quota = sb_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
        sb_settings.threads = SB_MIN(SB_MIN(cpus, quota), MOST_THREADS);
    }
    sb_error error;
    if (!sb_isa_select(sb_settings.isa, &error)) {
        sb_quit(SB_EXIT_USAGE, "--isa: %s", error.detail);
    }
    if (!sb_self_check(&error)) {
        sb_quit(EXIT_FAILURE, "%s", error.detail);
    }
}
