#include "server/config/cpus.h"

#include "core/base/error.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads the file's first two words. One that is missing or no number, as "max", gives 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_MAX + 32];
    char line[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static unsigned quota_in(const char *folder, bool version_1) {
    long long numbers[2];
    read_numbers(folder, version_1 ? "cpu.cfs_quota_us" : "cpu.max", numbers);
    long long quota = numbers[0];
    long long period = numbers[1];
    if (version_1) {
        read_numbers(folder, "cpu.cfs_period_us", numbers);
        period = numbers[0];
    }
    return quota > 0 && period > 0 ? (unsigned)SB_MIN((quota - 1) / period + 1, UINT_MAX)
                                   : UINT_MAX;
}

/* A container may see its own cgroup at the top of the mount, so missing levels are passed over. */
static unsigned tightest_quota(const char *mount, char *group, bool version_1) {
    unsigned cpus = UINT_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", mount, version_1 ? "/cpu" : "", group);
        unsigned quota = quota_in(folder, version_1);
        cpus = SB_MIN(cpus, quota);
    }
    return cpus;
}

static bool names_cpu(const char *controllers) {
    char list[PATH_MAX];
    snprintf(list, sizeof list, ",%.*s,", (int)strcspn(controllers, ":"), controllers);
    return strstr(list, ",cpu,");
}

unsigned sb_cgroup_cpus(const char *membership, const char *mount) {
    unsigned cpus = UINT_MAX;
    FILE *file = fopen(membership, "r");
    if (!file) {
        return cpus;
    }
    /* "0::/group" in version 2, "4:cpu,cpuacct:/group" in version 1. */
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);) {
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        bool version_1 = group != controllers;
        if (group && (!version_1 || names_cpu(controllers))) {
            unsigned quota = tightest_quota(mount, group + 1, version_1);
            cpus = SB_MIN(cpus, quota);
        }
    }
    fclose(file);
    return cpus;
}
