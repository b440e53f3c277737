/* A glob's bracket expression, such as [!a-z[:digit:]], as a set of bytes. */
#ifndef SB_API_BUNDLE_BRACKET_H
#define SB_API_BUNDLE_BRACKET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t words[4];
} sb_byte_set;

static inline bool sb_byte_set_has(const sb_byte_set *set, unsigned char byte) {
    return set->words[byte / 64] >> byte % 64 & 1;
}

typedef enum {
    SB_BRACKET_SET,
    SB_BRACKET_LITERAL, /* it is never closed, so the [ stands for itself */
    SB_BRACKET_BROKEN,  /* the glob ends inside a member, and matches nothing */
} sb_bracket_kind;

/* `*text` is just after the [. For a set it moves past the closing bracket. */
sb_bracket_kind sb_bracket_read(const char **text, sb_byte_set *set);

#endif
