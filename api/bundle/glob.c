/* Stars cut a glob into runs, and each run is taken where it first fits. The NUL that ends the glob
 * must fit the one that ends the name. */
#include "api/bundle/glob.h"

#include "api/arena.h"
#include "api/bundle/bracket.h"
#include "core/basics.h"

/* What a bracket made of a byte. A long one then need not be read again at every byte of a name. */
typedef struct {
    uint64_t byte : 8; /* 0 while there is none */
    uint64_t length : 56;
} memo;

struct sb_glob {
    const char *text;
    size_t memo_count; /* one for each byte of the text, if that has a bracket */
    memo memos[];
};

sb_glob *sb_glob_new(const char *text) {
    size_t count = strchr(text, '[') ? strlen(text) : 0;
    sb_glob *glob = sb_arena_take(sizeof *glob + count * sizeof(memo));
    if (glob) {
        *glob = (sb_glob){text, count};
        memset(glob->memos, 0, count * sizeof(memo));
    }
    return glob;
}

/* The memos of a [ are kept for good. A bracket that is never closed takes that byte only after a
 * walk to the glob's end, and a run may have thousands of those. */
static size_t bracket_length(sb_glob *glob, size_t at, unsigned char byte, int64_t *budget) {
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

/* Compares up to a star, the name's end or the budget's. Returns false at a byte that differs. */
static bool fit_run(sb_glob *glob, const char *name, sb_glob_search *search, int64_t *budget) {
    const char *text = glob->text;
    size_t in_glob = search->in_glob, in_name = search->in_name, length = 1;
    for (; length && name[in_name] && text[in_glob] != '*' && *budget > 0; --*budget) {
        char token = text[in_glob], byte = name[in_name];
        if (token == '[') {
            search->met_bracket = true;
            length = bracket_length(glob, in_glob, (unsigned char)byte, budget);
        } else {
            length = token == '\\' ? 2 * (size_t)(text[in_glob + 1] == byte)
                                   : token == byte || token == '?';
        }
        in_glob += length;
        in_name += length != 0;
    }
    search->in_glob = in_glob;
    search->in_name = in_name;
    return length != 0;
}

/* Moves the run on, after it has failed. Where it failed at a plain byte, a fixed distance from its
 * start, it goes to where the name has that byte. Returns false if there is no such place. */
static bool retry_run(const sb_glob *glob, const char *name, size_t length, sb_glob_search *search,
                      int64_t *budget) {
    char wanted = glob->text[search->in_glob];
    size_t shift = 1;
    if (!search->met_bracket && wanted != '\\') {
        const char *failed = name + search->in_name;
        const char *found = memchr(failed + 1, wanted, length - search->in_name);
        shift = (size_t)((found ? found : name + length + 1) - failed);
        *budget -= (int64_t)shift;
        if (!found) {
            return false;
        }
    }
    size_t start = search->run_start + shift;
    *search = (sb_glob_search){search->run, start, search->run, start, false};
    return start <= length;
}

sb_glob_verdict sb_glob_match(sb_glob *glob, const char *name, size_t length,
                              sb_glob_search *search, int64_t *budget) {
    for (; *budget > 0; --*budget) {
        bool fits = fit_run(glob, name, search, budget);
        char token = glob->text[search->in_glob];
        if (token == '*') {
            size_t run = search->in_glob + 1;
            *search = (sb_glob_search){run, search->in_name, run, search->in_name, false};
        } else if (fits && name[search->in_name]) {
            break;
        } else if (fits && !token) {
            return SB_GLOB_MATCHES;
        } else if (!search->run || !retry_run(glob, name, length, search, budget)) {
            return SB_GLOB_DIFFERS;
        }
    }
    return SB_GLOB_UNDECIDED;
}
