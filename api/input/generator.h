/* The fields that say where a generator stands: seeds, key_path, device and after. */
#ifndef SB_API_INPUT_GENERATOR_H
#define SB_API_INPUT_GENERATOR_H

#include "api/input/values.h"
#include "core/plan/spec.h"

/* All entries are planned in one step. */
#define SB_MAX_AFTER 16384
#define SB_LONGEST_SEED_LIST 4096

bool sb_decode_seed(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error);
bool sb_decode_key_path(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error);
bool sb_decode_device(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error);
bool sb_decode_after(const sb_json *value, sb_spec *spec, sb_arena *arena, sb_error *error);

/* Under philox, a name gives the seed2 of a request that has none. `name` may be NULL. */
void sb_derive_seed2(const char *name, sb_spec *spec);

#endif
