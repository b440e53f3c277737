/* A bundle's `files`: what its files are called in a folder. */
#ifndef SB_API_BUNDLE_FILES_H
#define SB_API_BUNDLE_FILES_H

#include "api/body/body.h"
#include "api/json/value.h"

/* `object` may be NULL. The names lie in it. */
bool sb_files_read(const sb_json *object, sb_file_names *files, sb_arena *arena, sb_error *error);

#endif
