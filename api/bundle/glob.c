/* A glob becomes runs of tokens that each match one byte, with stars between them. The first and
 * last run are tied to the name's ends, and each other one is taken where it first fits. */
#include "api/bundle/glob.h"

#include "api/arena.h"
#include "api/bundle/bracket.h"
#include "core/error.h"

#include <fnmatch.h>
#include <string.h>

/* A token below 256 is that byte. A star's token also holds the length of the run after it. */
#define ANY_BYTE 256U
#define NO_BYTE 257U
#define FIRST_SET 258U
#define STAR 0x80000000U

/* Telling that a [ is never closed takes a walk to the glob's end. Once such walks come to this
 * many bytes, any further [ stands for itself. */
#define MOST_WALKED (64 << 10)

/* fnmatch can take a step for every byte of a name, for every byte of a glob. */
#define LONGEST_ODD_GLOB 256
#define LONGEST_ODD_NAME 1024

struct sb_glob {
    const char *odd_text; /* of a glob that is left to fnmatch, or NULL */
    sb_byte_set *sets;
    uint32_t count, bytes; /* all tokens, and those that are not stars */
    uint32_t head, tail;   /* the lengths of the first and last run */
    uint32_t tokens[];
};

typedef struct {
    sb_glob *glob;
    const char *at;
    uint32_t set_count;
    size_t walked;
} compiler;

static uint32_t read_token(compiler *state) {
    unsigned char byte = (unsigned char)*state->at++;
    if (byte == '\\') {
        return *state->at ? (unsigned char)*state->at++ : NO_BYTE;
    }
    if (byte != '[' || state->walked > MOST_WALKED) {
        return byte == '?' ? ANY_BYTE : byte;
    }
    sb_byte_set set;
    sb_bracket_kind kind = sb_bracket_read(&state->at, &set);
    if (kind == SB_BRACKET_SET) {
        state->glob->sets[state->set_count] = set;
        return FIRST_SET + state->set_count++;
    }
    state->walked += strlen(state->at);
    return kind == SB_BRACKET_LITERAL ? byte : NO_BYTE;
}

/* In a malformed bracket, glibc finds another end for the bytes that it has matched by then, which
 * no set of bytes can describe. That happens at a stray [= or [. and at a range that ends in [. */
static bool may_have_two_readings(const char *text) {
    const char *inside = strchr(text, '[');
    return inside && (strstr(inside + 1, "[=") || strstr(inside + 1, "[.") || strstr(inside, "-["));
}

const sb_glob *sb_glob_compile(const char *text) {
    size_t length = strlen(text), brackets = 0;
    for (size_t i = 0; i < length; i++) {
        brackets += text[i] == '[';
    }
    sb_glob *glob = sb_arena_take(sizeof *glob + length * sizeof(uint32_t));
    sb_byte_set *sets = sb_arena_take(SB_MIN(brackets, length / strlen("[a]")) * sizeof *sets);
    if (!glob || !sets) {
        return NULL;
    }
    *glob = (sb_glob){.sets = sets};
    if (length <= LONGEST_ODD_GLOB && may_have_two_readings(text)) {
        char *copy = sb_arena_take(length + 1);
        if (!copy) {
            return NULL;
        }
        glob->odd_text = memcpy(copy, text, length + 1);
    }
    uint32_t *run_length = &glob->head;
    for (compiler state = {.glob = glob, .at = text}; *state.at;) {
        if (*state.at == '*') {
            state.at += strspn(state.at, "*");
            run_length = &glob->tokens[glob->count++];
            *run_length = STAR;
        } else {
            glob->tokens[glob->count++] = read_token(&state);
            glob->bytes++;
            ++*run_length;
        }
    }
    glob->tail = *run_length & STAR ? *run_length - STAR : 0;
    return glob;
}

static bool fits(const sb_glob *glob, uint32_t token, char letter) {
    unsigned char byte = (unsigned char)letter;
    return token < FIRST_SET ? token == byte || token == ANY_BYTE
                             : sb_byte_set_has(&glob->sets[token - FIRST_SET], byte);
}

/* How many of the run's first tokens fit. */
static size_t fitting(const sb_glob *glob, const uint32_t *run, size_t length, const char *name,
                      int64_t *budget) {
    size_t count = 0;
    while (count < length && fits(glob, run[count], name[count])) {
        count++;
    }
    *budget -= (int64_t)count + 1;
    return count;
}

static bool ends_fit(const sb_glob *glob, const char *name, size_t length, int64_t *budget) {
    *budget -= 1;
    return (glob->count == glob->bytes ? length == glob->bytes : length >= glob->bytes) &&
           fitting(glob, glob->tokens + glob->count - glob->tail, glob->tail,
                   name + length - glob->tail, budget) == glob->tail &&
           fitting(glob, glob->tokens, glob->head, name, budget) == glob->head;
}

/* Moves to the next place, up to `last`, where the token that failed last time fits. Trying that
 * one first spares a repetitive name from being compared in full at every byte. */
static void seek_probe(const sb_glob *glob, const uint32_t *run, const char *name, size_t last,
                       sb_glob_search *search, int64_t *budget) {
    uint32_t token = run[search->probe];
    const char *probed = name + search->probe;
    size_t at = search->at;
    if (token < ANY_BYTE) {
        const char *found = memchr(probed + at, (int)token, last + 1 - at);
        at = found ? (size_t)(found - probed) : last + 1;
    }
    while (at <= last && !fits(glob, token, probed[at])) {
        at++;
    }
    *budget -= (int64_t)(at - search->at);
    search->at = at;
}

sb_glob_verdict sb_glob_match(const sb_glob *glob, const char *name, size_t length,
                              sb_glob_search *search, int64_t *budget) {
    if (glob->odd_text && length <= LONGEST_ODD_NAME) {
        *budget -= (int64_t)(strlen(glob->odd_text) * length);
        return fnmatch(glob->odd_text, name, 0) ? SB_GLOB_DIFFERS : SB_GLOB_MATCHES;
    }
    if (!search->token) {
        if (!ends_fit(glob, name, length, budget)) {
            return SB_GLOB_DIFFERS;
        }
        *search = (sb_glob_search){.token = glob->head + 1, .at = glob->head};
    }
    while (search->token < glob->count - glob->tail) {
        const uint32_t *run = glob->tokens + search->token;
        size_t run_length = run[-1] - STAR, last = length - glob->tail - run_length;
        if (*budget <= 0) {
            return SB_GLOB_UNDECIDED;
        }
        if (search->at <= last) {
            seek_probe(glob, run, name, last, search, budget);
        }
        if (search->at > last) {
            return SB_GLOB_DIFFERS;
        }
        size_t count = fitting(glob, run, run_length, name + search->at, budget);
        *search = count == run_length
                      ? (sb_glob_search){search->token + run_length + 1, search->at + count, 0}
                      : (sb_glob_search){search->token, search->at + 1, count};
    }
    return SB_GLOB_MATCHES;
}
