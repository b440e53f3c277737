# One entry per row of core/isa/isas.def.
ARCH ?= $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))
ISAS := portable $(if $(filter x86_64,$(ARCH)),avx2) $(if $(filter aarch64,$(ARCH)),neon)
ISA_FLAGS_avx2 := -mavx2 -mfma -mf16c -mbmi2
isa_flags = -DSB_ISA=$1 -DSB_ISA_HEADER='"core/isa/$1.h"' $(ISA_FLAGS_$1)
