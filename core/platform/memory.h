#ifndef SB_PLATFORM_MEMORY_H
#define SB_PLATFORM_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

/* Faulting in small pages takes longer than filling them. The advice may be turned down. */
static inline void sb_ask_for_huge_pages(char *memory, size_t size) {
#ifdef __linux__
    const size_t page = (size_t)2 << 20;
    if (size >= 2 * page) {
        size_t lead = -(uintptr_t)memory % page;
        madvise(memory + lead, (size - lead) / page * page, MADV_HUGEPAGE);
    }
#else
    (void)memory, (void)size;
#endif
}

#endif
