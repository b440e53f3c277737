/* How many CPUs this process can keep busy. */
#ifndef SB_CPUS_H
#define SB_CPUS_H

/* The smaller of the affinity mask and the cgroup's quota, which OpenMP overlooks. */
unsigned sb_cpu_count(void);

/* The tightest quota, rounded up, on the cgroups that the file `membership` lists and on their
 * ancestors under `mount`. UINT_MAX if there is none. */
unsigned sb_cgroup_cpus(const char *membership, const char *mount);

#endif
