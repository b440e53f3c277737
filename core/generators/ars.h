/* ARS-7 (Salmon, Moraes, Dror and Shaw, 2011): seven rounds of AES under a simpler key schedule. */
#ifndef SB_GENERATORS_ARS_H
#define SB_GENERATORS_ARS_H

#include "core/engines/words.h"

extern const sb_word_source sb_ars_source;

#endif
