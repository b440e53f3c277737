/* The input is a glob, and then names, a line each. fnmatch says which must match. */
#include "api/bundle/glob.h"
#include "api/base/arena.h"
#include "tests/fuzz/answers.h"

#include <fnmatch.h>

/* fnmatch can take a step for every byte of a name, for every byte of a glob. */
#define LONGEST_LINE 64

static bool matches(sb_glob *glob, const char *name) {
    sb_glob_search search = {0};
    sb_glob_verdict verdict;
    do {
        verdict = sb_glob_match(glob, name, strlen(name), &search, &(int64_t){5});
    } while (verdict == SB_GLOB_UNDECIDED);
    return verdict == SB_GLOB_MATCHES;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size), *lines = text;
    const char *pattern = strsep(&lines, "\n");
    sb_arena arena = {0}, *outer = sb_arena_enter(&arena);
    sb_glob *glob = sb_glob_new(pattern);
    for (const char *name; (name = strsep(&lines, "\n"));) {
        bool matched = matches(glob, name);
        if (strlen(pattern) <= LONGEST_LINE && strlen(name) <= LONGEST_LINE) {
            CHECK(matched == (fnmatch(pattern, name, 0) == 0));
        }
    }
    sb_arena_enter(outer);
    sb_arena_free(&arena);
    free(text);
    return 0;
}
