/* A glob's bracket expression, such as [!a-z[:digit:]]. */
#ifndef SB_API_BUNDLE_BRACKET_H
#define SB_API_BUNDLE_BRACKET_H

#include <stddef.h>

typedef struct {
    size_t length; /* of the glob's text that takes the byte, or 0 if the byte does not fit */
    size_t walked; /* the bytes that were read to tell */
} sb_bracket_match;

/* `bracket` points at the [, and the text goes on to the glob's end. */
sb_bracket_match sb_match_bracket(const char *bracket, unsigned char byte);

#endif
