/* Every *.isa.c file is built once per instruction set. A header declares a kernel with
 *     SB_DECLARE_KERNEL(void, sb_thing, (float *out, size_t count))
 * its file defines `void SB_HERE(sb_thing)(...)`, and others call `SB_KERNEL(sb_thing)(...)`. */
#ifndef SB_DISPATCH_H
#define SB_DISPATCH_H

#include "core/base/error.h"
#include "core/isa/isas.def"
#include "core/platform/cpu.h"

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) ||             \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "seedbed cannot be built with fast-math: it changes the bits"
#endif
#if __FLT_EVAL_METHOD__ % 16 != 0 || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "seedbed needs a little-endian machine that rounds each operation to its own type"
#endif

#define SB_PASTE_(name, isa) name##_##isa
#define SB_PASTE(name, isa) SB_PASTE_(name, isa)
#define SB_HERE(name) SB_PASTE(name, SB_ISA)

#define SB_KERNEL_PROTOTYPE(isa, runs, result, name, parameters) result name##_##isa parameters;
#define SB_DECLARE_KERNEL(result, name, parameters)                                                \
    SB_ISAS(SB_KERNEL_PROTOTYPE, result, name, parameters)

#define SB_KERNEL_ENTRY(isa, runs, name) name##_##isa,
#define SB_KERNEL(name)                                                                            \
    ((__typeof__(&name##_portable)[]){SB_ISAS(SB_KERNEL_ENTRY, name)}[sb_isa_in_use()])

/* Rows of isas.def. Many CPUs lower their clock for a while after a 512-bit instruction. Where
 * the kernels have little to do, that costs more than it gains, so "auto" has a narrow row too. */
typedef struct {
    size_t usual, narrow;
} sb_isa_choice;

/* It starts as "auto". */
extern sb_isa_choice sb_isa_chosen;

static inline size_t sb_isa_in_use(void) {
    return sb_isa_narrowed ? sb_isa_chosen.narrow : sb_isa_chosen.usual;
}

/* Takes "auto", or the name of one row for all draws. Call it before any thread fills. */
bool sb_isa_select(const char *name, sb_error *error);
const char *sb_isa_name(void);

/* The names of the sets that this CPU runs, slowest first, and then NULL. */
const char *sb_isa_runnable(size_t index);

#endif
