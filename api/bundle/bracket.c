/* Where POSIX leaves a malformed bracket open to choice, this chooses as glibc does. */
#include "api/bundle/bracket.h"

#include "core/error.h"

#include <string.h>

#define NO_BYTE (-1)

typedef struct {
    const char *at;
    sb_byte_set set;
    bool spoilt; /* a member made no sense, so only those before it count */
} reader;

static void add_range(reader *state, int first, int last) {
    for (int word = first / 64; !state->spoilt && first <= last && word <= last / 64; word++) {
        int low = SB_MAX(first - 64 * word, 0), high = SB_MIN(last - 64 * word, 63);
        state->set.words[word] |= UINT64_MAX << low & UINT64_MAX >> (63 - high);
    }
}

static bool opens(const char *at, char mark) {
    return at[0] == '[' && at[1] == mark;
}

/* [:name:] */
static bool read_class(reader *state) {
    /* Each has pairs of a first and a last byte. */
    static const char *const classes[][2] = {
        {"alnum:]", "09AZaz"},   {"alpha:]", "AZaz"},
        {"blank:]", "\t\t  "},   {"cntrl:]", "\1\37\177\177"},
        {"digit:]", "09"},       {"graph:]", "!~"},
        {"lower:]", "az"},       {"print:]", " ~"},
        {"punct:]", "!/:@[`{~"}, {"space:]", "\t\r  "},
        {"upper:]", "AZ"},       {"xdigit:]", "09AFaf"},
    };
    if (!opens(state->at, ':')) {
        return false;
    }
    const char *name = state->at + 2, *end = name + strspn(name, "abcdefghijklmnopqrstuvwxy");
    if (strncmp(end, ":]", 2) != 0) {
        return false;
    }
    state->at = end + 2;
    for (size_t i = 0; i < SB_COUNT_OF(classes); i++) {
        if (strncmp(name, classes[i][0], strlen(classes[i][0])) == 0) {
            for (const char *pair = classes[i][1]; *pair; pair += 2) {
                add_range(state, pair[0], pair[1]);
            }
            return true;
        }
    }
    state->spoilt = true;
    return true;
}

/* [=c=] */
static bool read_equivalent(reader *state) {
    const char *at = state->at;
    if (!opens(at, '=') || !at[2] || strncmp(at + 3, "=]", 2) != 0) {
        return false;
    }
    add_range(state, (unsigned char)at[2], (unsigned char)at[2]);
    state->at += strlen("[=c=]");
    return true;
}

/* c, \c or [.c.]. Returns NO_BYTE if the glob ends first. */
static int read_byte(reader *state) {
    const char *at = state->at;
    if (opens(at, '.')) {
        const char *end = strstr(at + 2, ".]");
        if (!end) {
            return NO_BYTE;
        }
        state->spoilt |= end != at + 3;
        state->at = end + 2;
        return (unsigned char)at[2];
    }
    at += *at == '\\';
    state->at = *at ? at + 1 : at;
    return *at ? (unsigned char)*at : NO_BYTE;
}

/* Returns false if the glob ends inside it. */
static bool read_member(reader *state) {
    if (read_class(state) || read_equivalent(state)) {
        return true;
    }
    bool is_symbol = opens(state->at, '.');
    int first = read_byte(state);
    if (first == NO_BYTE) {
        return false;
    }
    const char *dash = *state->at == '-' ? state->at : NULL;
    if (!dash || !dash[1] || (dash[1] == ']' && !is_symbol)) {
        add_range(state, first, first);
    }
    if (!dash || dash[1] == ']') {
        return true;
    }
    state->at++;
    int last = read_byte(state);
    add_range(state, first, last);
    state->spoilt |= last == NO_BYTE;
    return last != NO_BYTE || !dash[1];
}

sb_bracket_kind sb_bracket_read(const char **text, sb_byte_set *set) {
    bool inverted = **text == '!' || **text == '^';
    reader state = {.at = *text + inverted};
    do {
        if (!*state.at) {
            return !state.spoilt || sb_byte_set_has(&state.set, '[') ? SB_BRACKET_LITERAL
                                                                     : SB_BRACKET_BROKEN;
        }
        if (!read_member(&state)) {
            return SB_BRACKET_BROKEN;
        }
    } while (*state.at != ']');
    for (size_t i = 0; i < SB_COUNT_OF(set->words); i++) {
        set->words[i] = !inverted ? state.set.words[i] : state.spoilt ? 0 : ~state.set.words[i];
    }
    *text = state.at + 1;
    return SB_BRACKET_SET;
}
