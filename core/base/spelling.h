/* Looking a name up among choices, and saying what was probably meant when it is none of them. */
#ifndef SB_BASE_SPELLING_H
#define SB_BASE_SPELLING_H

#include "core/base/error.h"

/* Letter case, and underscores or hyphens between other characters, do not count. `names` holds
 * one or more names, separated by spaces. */
bool sb_spelled_as(const char *given, const char *names);

/* "torch.nn.init.normal_" becomes "normal_". Only a framework's module is dropped. */
const char *sb_without_module(const char *given);

/* Start one as {.given = text}, and add every choice. */
typedef struct {
    const char *given;
    const char *nearest;
    size_t distance;
    sb_phrase all;
} sb_choices;

void sb_choices_add(sb_choices *choices, const char *name);

/* `unknown <noun> "x"; did you mean "y"? Allowed: ...` */
bool sb_fail_choice(sb_error *error, const char *field, const char *noun,
                    const sb_choices *choices);

#endif
