#include "server/config/token.h"

#include "api/base/sha256.h"
#include "api/base/utf8.h"
#include "server/config/quit.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LONGEST_TOKEN 4096

static bool required;
static uint8_t expected[SB_SHA256_BYTES]; /* comparing hashes hides the token's length too */

static const char *trim(const char *text, size_t *size) {
    for (; *size && isspace((unsigned char)*text); --*size) {
        text++;
    }
    while (*size && isspace((unsigned char)text[*size - 1])) {
        --*size;
    }
    return text;
}

static void demand(const char *source, const char *text, size_t size) {
    size_t mark = sb_bom_length(text, size);
    size -= mark;
    text = trim(text + mark, &size);
    if (size == 0 || size > LONGEST_TOKEN) {
        sb_quit(SB_EXIT_USAGE, "the token in %s must have 1 to %d characters", source,
                LONGEST_TOKEN);
    }
    for (size_t i = 0; i < size; i++) {
        if (!isgraph((unsigned char)text[i])) {
            sb_quit(SB_EXIT_USAGE, "the token in %s must be one word of ASCII, saved as UTF-8",
                    source);
        }
    }
    sb_sha256_of(text, size, expected);
    required = true;
}

void sb_token_load(const char *path) {
    const char *variable = getenv("SEEDBED_TOKEN");
    if (path && variable) {
        sb_quit(SB_EXIT_USAGE, "give --token-file or SEEDBED_TOKEN, not both");
    }
    if (variable) {
        demand("SEEDBED_TOKEN", variable, strlen(variable));
    }
    if (path) {
        char text[2 * LONGEST_TOKEN];
        FILE *file = fopen(path, "re");
        size_t size = file ? fread(text, 1, sizeof text, file) : 0;
        if (!file || ferror(file)) {
            sb_quit(EXIT_FAILURE, "cannot read the token file %s: %s", path, strerror(errno));
        }
        fclose(file);
        demand(path, text, size);
    }
}

bool sb_token_required(void) {
    return required;
}

bool sb_token_accepts(const char *authorization) {
    static const char scheme[] = "Bearer ";
    if (!required) {
        return true;
    }
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0) {
        return false;
    }
    size_t size = strlen(authorization) - strlen(scheme);
    const char *token = trim(authorization + strlen(scheme), &size);
    uint8_t given[SB_SHA256_BYTES];
    sb_sha256_of(token, size, given);
    volatile uint8_t difference = 0; /* so that the time tells nothing */
    for (size_t i = 0; i < sizeof expected; i++) {
        difference |= given[i] ^ expected[i];
    }
    return difference == 0;
}
