/* The input is a glob, and then names, a line each. Unless the glob is refused as malformed,
 * fnmatch says which must match. */
#include "api/bundle/glob.h"
#include "api/base/arena.h"
#include "tests/fuzz/answers.h"

#include <fnmatch.h>

/* fnmatch can take a step for every byte of a name, for every byte of a glob. */
#define LONGEST_LINE 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size), *lines = text;
    const char *pattern = strsep(&lines, "\n");
    sb_arena arena = {0};
    sb_error error;
    const sb_glob *glob = sb_glob_read(pattern, &arena, &error);
    CHECK(glob || strpbrk(pattern, "[\\"));
    for (const char *name; glob && (name = strsep(&lines, "\n"));) {
        bool matched;
        CHECK(sb_glob_match(glob, name, &matched, &(uint64_t){0}, NULL, &error));
        if (strlen(pattern) <= LONGEST_LINE && strlen(name) <= LONGEST_LINE) {
            CHECK(matched == (fnmatch(pattern, name, 0) == 0));
        }
    }
    sb_arena_free(&arena);
    free(text);
    return 0;
}
