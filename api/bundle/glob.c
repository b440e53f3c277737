/* Stars cut a glob into runs, and each run is taken where it first fits. The NUL that ends the glob
 * must fit the one that ends the name. */
#include "api/bundle/glob.h"

#include "api/base/arena.h"
#include "api/bundle/bracket.h"
#include "core/base/basics.h"

/* What a bracket made of a byte. A long one then need not be read again at every byte of a name. */
typedef struct {
    uint64_t byte : 8; /* 0 while there is none */
    uint64_t length : 56;
} memo;

struct sb_glob {
    const char *text;
    bool has_one_reading; /* every bracket ends in one place, whatever byte it takes */
    size_t memo_count;    /* one for each byte of the text, if that has a bracket */
    memo memos[];
};

sb_glob *sb_glob_new(const char *text) {
    size_t count = strchr(text, '[') ? strlen(text) : 0;
    sb_glob *glob = sb_arena_take(sizeof *glob + count * sizeof(memo));
    if (glob) {
        /* Only a range that ends in a [ can hide where a bracket ends. */
        *glob = (sb_glob){text, !strstr(text, "-[:") && !strstr(text, "-[="), count};
        memset(glob->memos, 0, count * sizeof(memo));
    }
    return glob;
}

/* The memos of a [ are kept for good. A bracket that is never closed takes that byte only after a
 * walk to the glob's end, and a run may have thousands of those. */
static inline size_t bracket_length(sb_glob *glob, size_t at, unsigned char byte, int64_t *budget) {
    size_t place = at + byte;
    memo *known = &glob->memos[place < glob->memo_count ? place : place % glob->memo_count];
    if (known->byte == byte) {
        return known->length;
    }
    sb_bracket_match match = sb_match_bracket(glob->text + at, byte);
    *budget -= (int64_t)match.walked;
    if (known->byte != '[') {
        *known = (memo){byte, match.length};
    }
    return match.length;
}

/* The length of the token at `at`, if it takes the byte; or else 0. */
static inline size_t token_length(sb_glob *glob, size_t at, char byte, int64_t *budget) {
    const char *token = glob->text + at;
    --*budget;
    return *token == '['    ? bracket_length(glob, at, (unsigned char)byte, budget)
           : *token == '\\' ? 2 * (size_t)(token[1] == byte)
                            : *token == byte || *token == '?';
}

/* How far a run that has failed must move, which is past the name's end if it can never fit. The
 * token that failed is tried first, so a repetitive name is not compared in full at every byte. */
static inline size_t shift_of_run(sb_glob *glob, const char *name, size_t length,
                                  sb_glob_search failed, int64_t *budget) {
    char token = glob->text[failed.in_glob];
    const char *at = name + failed.in_name, *end = name + length, *next = at + 1;
    if (!glob->has_one_reading) {
        return 1;
    }
    if (token == '[' || token == '\\') {
        while (*budget > 0 && next < end && !token_length(glob, failed.in_glob, *next, budget)) {
            next++;
        }
        return next < end ? (size_t)(next - at) : length + 1;
    }
    next = memchr(next, token, (size_t)(end - at));
    *budget -= (next ? next : end) - at;
    return next ? (size_t)(next - at) : length + 1;
}

sb_glob_verdict sb_glob_match(sb_glob *glob, const char *name, size_t length,
                              sb_glob_search *search, int64_t *budget) {
    sb_glob_search now = *search; /* These copies stay in registers. */
    int64_t left = *budget;
    sb_glob_verdict verdict = SB_GLOB_UNDECIDED;
    while (left > 0 && verdict == SB_GLOB_UNDECIDED) {
        char token = glob->text[now.in_glob], byte = name[now.in_name];
        size_t taken = token != '*' && byte ? token_length(glob, now.in_glob, byte, &left) : 0;
        if (taken) {
            now.in_glob += taken;
            now.in_name++;
            continue;
        }
        left--;
        if (token == '*') {
            now = (sb_glob_search){now.in_glob + 1, now.in_name, now.in_glob + 1, now.in_name};
        } else if (!token && !byte) {
            verdict = SB_GLOB_MATCHES;
        } else {
            size_t start =
                now.run ? now.run_start + shift_of_run(glob, name, length, now, &left) : SIZE_MAX;
            now = (sb_glob_search){now.run, start, now.run, start};
            verdict = start > length ? SB_GLOB_DIFFERS : verdict;
        }
    }
    *search = now;
    *budget = left;
    return verdict;
}
