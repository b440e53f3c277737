/* GNU's functions of these names, which macOS or Windows lacks. */
#ifndef SB_PLATFORM_GNU_STRINGS_H
#define SB_PLATFORM_GNU_STRINGS_H

#include <string.h>
#include <strings.h>

static inline void *sb_mempcpy(void *to, const void *from, size_t size) {
    return (char *)memcpy(to, from, size) + size;
}

static inline const char *sb_strchrnul(const char *text, int character) {
    const char *found = strchr(text, character);
    return found ? found : text + strlen(text);
}

static inline char *sb_strsep(char **rest, const char *separators) {
    char *item = *rest;
    if (item) {
        char *end = item + strcspn(item, separators);
        *rest = *end ? end + 1 : NULL;
        *end = '\0';
    }
    return item;
}

/* `part` is not empty. */
static inline char *sb_strcasestr(const char *text, const char *part) {
    for (; *text; text++) {
        if ((*text | 0x20) == (*part | 0x20) && strncasecmp(text, part, strlen(part)) == 0) {
            return (char *)text;
        }
    }
    return NULL;
}

#endif
