# One entry per row of core/isa/isas.def.
ARCH ?= $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
ISAS_x86_64 := avx2 avx512
ISAS_aarch64 := neon
ISAS := portable $(ISAS_$(ARCH))
ISA_FLAGS_avx2 := -mavx2 -mfma -mf16c -mbmi2
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl
ifeq ($(findstring clang,$(shell $(CC) --version 2>/dev/null)),)
# Kernels interleave independent chains of steps by hand, which this pass of GCC would undo.
KEEP_ORDER := -fno-tree-ter
ifeq ($(ARCH),x86_64)
# On Skylake a jump across such a boundary is slow, so a loop's speed would depend on its address.
COMPILE += -Wa,-mbranches-within-32B-boundaries
endif
endif
isa_flags = -DSB_ISA=$1 -DSB_ISA_HEADER='"core/isa/$1.h"' $(ISA_FLAGS_$1) $(KEEP_ORDER)
