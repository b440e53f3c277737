/* POSIX leaves malformed brackets open to choice. Requests must keep their bytes, so this chooses
 * as glibc 2.36 does. That tries the members until one holds the byte, and passes over the rest by
 * looser rules. So where a malformed bracket ends can depend on the byte. */
#include "api/bundle/bracket.h"

#include "core/base/basics.h"

#define LONGEST_CLASS_NAME 2047

typedef enum {
    LACKS,
    HOLDS,
    UNCLOSED, /* the glob ends first, so the [ stands for itself */
    BROKEN,   /* it matches nothing */
} verdict;

static bool opens(const char *at, char mark) {
    return at[0] == '[' && at[1] == mark;
}

/* [=c=] or [.c.] */
static bool wraps_one_byte(const char *at, char mark) {
    return opens(at, mark) && at[2] && at[3] == mark && at[4] == ']';
}

/* The letters after a [: */
static size_t class_name_length(const char *at) {
    return strspn(at + 2, "abcdefghijklmnopqrstuvwxy");
}

static bool is_class(const char *at) {
    return opens(at, ':') && strncmp(at + 2 + class_name_length(at), ":]", 2) == 0;
}

static verdict try_class(const char **at, unsigned char byte) {
    /* Each has pairs of a first and a last byte. */
    static const char *const classes[][2] = {
        {"[:alnum:]", "09AZaz"},   {"[:alpha:]", "AZaz"},
        {"[:blank:]", "\t\t  "},   {"[:cntrl:]", "\1\37\177\177"},
        {"[:digit:]", "09"},       {"[:graph:]", "!~"},
        {"[:lower:]", "az"},       {"[:print:]", " ~"},
        {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "\t\r  "},
        {"[:upper:]", "AZ"},       {"[:xdigit:]", "09AFaf"},
    };
    for (size_t i = 0; i < SB_COUNT_OF(classes); i++) {
        if (strncmp(*at, classes[i][0], strlen(classes[i][0])) == 0) {
            *at += strlen(classes[i][0]);
            bool holds = false;
            for (const char *pair = classes[i][1]; *pair; pair += 2) {
                holds |= byte >= pair[0] && byte <= pair[1];
            }
            return holds ? HOLDS : LACKS;
        }
    }
    return BROKEN;
}

/* c, \c or [.c.]. Returns 0 if it is malformed or cut short. */
static unsigned char read_byte(const char **at) {
    const char *start = *at;
    if (opens(start, '.')) {
        *at += wraps_one_byte(start, '.') ? strlen("[.c.]") : 0;
        return *at == start ? 0 : (unsigned char)start[2];
    }
    start += *start == '\\';
    *at = *start ? start + 1 : start;
    return (unsigned char)*start;
}

static verdict try_byte_or_range(const char **at, unsigned char byte) {
    bool is_symbol = opens(*at, '.');
    unsigned char first = read_byte(at);
    if (!first) {
        return BROKEN;
    }
    const char *dash = *at;
    bool stands_alone = *dash != '-' || !dash[1] || (dash[1] == ']' && !is_symbol);
    if (stands_alone && first == byte) {
        return HOLDS;
    }
    if (*dash != '-' || dash[1] == ']') {
        return LACKS;
    }
    ++*at;
    unsigned char last = read_byte(at);
    return !last ? BROKEN : byte >= first && byte <= last ? HOLDS : LACKS;
}

static verdict try_member(const char **at, unsigned char byte) {
    if (is_class(*at) || (opens(*at, ':') && class_name_length(*at) > LONGEST_CLASS_NAME)) {
        return try_class(at, byte);
    }
    if (wraps_one_byte(*at, '=')) {
        *at += strlen("[=c=]");
        return (unsigned char)(*at)[-3] == byte ? HOLDS : LACKS;
    }
    return **at ? try_byte_or_range(at, byte) : UNCLOSED;
}

/* The bytes that a member takes when it is only passed over, or 0 if it is broken. */
static size_t passing_length(const char *at) {
    if (opens(at, ':')) {
        size_t name = class_name_length(at);
        return name >= LONGEST_CLASS_NAME ? 0 : is_class(at) ? name + strlen("[::]") : 1;
    }
    if (opens(at, '=')) {
        return wraps_one_byte(at, '=') ? strlen("[=c=]") : 0;
    }
    if (opens(at, '.')) {
        const char *end = strstr(at + 2, ".]");
        return end ? (size_t)(end + 2 - at) : 0;
    }
    return *at != '\\' ? 1 : at[1] ? 2 : 0;
}

static verdict pass_other_members(const char **at) {
    for (size_t length; **at != ']'; *at += length) {
        if (!**at) {
            return UNCLOSED;
        }
        length = passing_length(*at);
        if (!length) {
            return BROKEN;
        }
    }
    return HOLDS;
}

sb_bracket_match sb_match_bracket(const char *bracket, unsigned char byte) {
    bool inverted = bracket[1] == '!' || bracket[1] == '^';
    const char *at = bracket + 1 + inverted;
    verdict found;
    do {
        found = try_member(&at, byte);
    } while (found == LACKS && *at != ']');
    found = found == HOLDS ? pass_other_members(&at) : found;
    size_t length = (size_t)(at - bracket) + 1;
    if (found == BROKEN) { /* It may have searched to the end. */
        return (sb_bracket_match){0, length + strlen(at)};
    }
    return (sb_bracket_match){found == UNCLOSED              ? byte == '['
                              : (found == HOLDS) != inverted ? length
                                                             : 0,
                              length};
}
