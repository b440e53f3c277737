/* Sizes and durations as people type them. */
#ifndef SB_QUANTITY_H
#define SB_QUANTITY_H

#include "core/base/error.h"

bool sb_number_parse(const char *text, uint64_t *value);
bool sb_duration_parse(const char *text, uint64_t *milliseconds);

/* Texts that the functions above read back. */
sb_phrase sb_number_text(uint64_t value);
sb_phrase sb_duration_text(uint64_t milliseconds);

#endif
