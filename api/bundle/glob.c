#include "api/bundle/glob.h"

#include "core/platform/gnu_strings.h"

#include <string.h>

#define LONGEST_GLOB (1 << 20)
#define WORK_BETWEEN_LOOKS 16384

/* A token is a byte that stands for itself, one of these, or FIRST_SET plus the index of a set. */
enum { END, STAR = 256, ANY, FIRST_SET };

typedef struct {
    uint64_t has[4];
} byte_set;

struct sb_glob {
    size_t length;
    uint32_t *tokens;
    byte_set *sets;
};

static const char *read_byte(const unsigned char **at, unsigned *byte) {
    *at += **at == '\\';
    *byte = **at;
    *at += *byte != 0;
    return *byte ? NULL : "it ends in a \\ that escapes nothing; write \\\\ for a backslash";
}

/* From after the [. Returns what is wrong with it, or NULL. */
static const char *read_set(const unsigned char **at, byte_set *set) {
    bool inverted = **at == '!' || **at == '^';
    *at += inverted;
    *set = (byte_set){0};
    do {
        if (**at == '[' && (*at)[1] && strchr(":=.", (*at)[1])) {
            return "classes such as [:digit:] are not offered; write a range such as [0-9]";
        }
        unsigned low, high;
        bool is_cut = read_byte(at, &low);
        high = low;
        if (!is_cut && **at == '-' && (*at)[1] != ']') {
            ++*at;
            is_cut = read_byte(at, &high);
        }
        if (is_cut) {
            return "a [ is never closed; write \\[ for a bracket";
        }
        if (high < low || high > 127) {
            return high < low ? "a range runs backwards"
                              : "a [...] takes one byte, so it cannot hold a letter outside ASCII";
        }
        for (; low <= high; low++) {
            set->has[low / 64] |= (uint64_t)1 << low % 64;
        }
    } while (**at != ']');
    ++*at;
    for (size_t i = 0; inverted && i < SB_COUNT_OF(set->has); i++) {
        set->has[i] = ~set->has[i];
    }
    return NULL;
}

static const char *read_tokens(const unsigned char *at, sb_glob *glob) {
    uint32_t *token = glob->tokens, sets = 0;
    const char *fault = NULL;
    for (; *at && !fault; token++) {
        if (*at == '[') {
            at++;
            fault = read_set(&at, &glob->sets[sets]);
            *token = FIRST_SET + sets++;
        } else if (*at == '*' || *at == '?') {
            *token = *at++ == '*' ? STAR : ANY;
        } else {
            fault = read_byte(&at, token);
        }
    }
    *token = END;
    return fault;
}

const sb_glob *sb_glob_read(const char *text, sb_arena *arena, sb_error *error) {
    size_t length = strlen(text), brackets = 0;
    if (length > LONGEST_GLOB) {
        sb_fail(error, "match", "the limit on a glob is 1 MiB");
        return NULL;
    }
    for (const char *at = text; (at = strchr(at, '[')); at++) {
        brackets++;
    }
    sb_glob *glob = sb_take(sizeof *glob, arena, error);
    if (!glob || !(glob->tokens = sb_take((length + 1) * sizeof *glob->tokens, arena, error)) ||
        !(glob->sets = sb_take(brackets * sizeof *glob->sets, arena, error))) {
        return NULL;
    }
    glob->length = length;
    const char *fault = read_tokens((const unsigned char *)text, glob);
    if (fault) {
        sb_fail(error, "match", "the glob \"%.80s\" is malformed: %s", text, fault);
    }
    return fault ? NULL : glob;
}

size_t sb_glob_length(const sb_glob *glob) {
    return glob ? glob->length : 0;
}

static bool takes(const sb_glob *glob, uint32_t token, unsigned char byte) {
    return token < FIRST_SET ? token == byte || token == ANY
                             : glob->sets[token - FIRST_SET].has[byte / 64] >> byte % 64 & 1;
}

/* Stars cut a glob into runs, and each run is taken where it first fits. */
bool sb_glob_match(const sb_glob *glob, const char *name, bool *matches, uint64_t *work,
                   sb_progress *progress, sb_error *error) {
    const uint32_t *token = glob->tokens, *run = NULL;
    const char *run_start = name;
    for (bool is_over = false; !is_over;) {
        const char *before = name;
        while (*name && takes(glob, *token, (unsigned char)*name)) {
            token++;
            name++;
        }
        *work += 1 + (uint64_t)(name - before);
        *matches = *token == END && (!*name || token == run);
        if (*token == STAR) {
            run = ++token;
            run_start = name;
        } else if (*matches || !*name || !run) {
            is_over = true;
        } else {
            token = run;
            name = *run < STAR ? sb_strchrnul(run_start + 1, (int)*run) : run_start + 1;
            *work += (uint64_t)(name - run_start);
            run_start = name;
        }
        if (*work >= WORK_BETWEEN_LOOKS) {
            *work = 0;
            if (!sb_go_on(progress, error)) {
                return false;
            }
        }
    }
    return true;
}
