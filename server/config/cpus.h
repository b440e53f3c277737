/* A container's CPU quota, which the affinity mask does not show. */
#ifndef SB_CPUS_H
#define SB_CPUS_H

/* The tightest quota, rounded up, on the cgroups that the file `membership` lists and on their
 * ancestors under `mount`. UINT_MAX if there is none. */
unsigned sb_cgroup_cpus(const char *membership, const char *mount);

#endif
