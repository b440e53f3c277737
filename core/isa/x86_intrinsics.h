/* The intrinsics that avx2.h and avx512.h use. Reading all of <immintrin.h> takes longer than
 * compiling most kernels, so the two compilers of the test suite read only the parts that are
 * needed. Those parts refuse to be included unless the whole header's guard is defined. */
#if __GNUC__ == 12 || __clang_major__ == 14
// NOLINTBEGIN(bugprone-reserved-identifier)
#define _IMMINTRIN_H_INCLUDED
#define __IMMINTRIN_H
// NOLINTEND(bugprone-reserved-identifier)
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <fmaintrin.h>
#include <f16cintrin.h>
#if SB_LANES == 16
#include <avx512fintrin.h>
#include <avx512dqintrin.h>
#endif
// clang-format on
#else
#include <immintrin.h>
#endif
