#include "core/ops/calls.h"

#include "core/base/spelling.h"

#include <string.h>

#define MODULE(its_modules, its_engines) .modules = (its_modules), .engines = (its_engines)
#define CALL(module, name, id, ...)                                                                \
    {MODULE module, .function = (name), .op = SB_OP_##id, .arguments = __VA_ARGS__},
#define OTHER(module, name, id, text) CALL(module, name, id, NULL, .advice = (text))

const sb_framework_call sb_framework_calls[] = {
#include "core/ops/calls.def"
};

const size_t sb_framework_call_count = SB_COUNT_OF(sb_framework_calls);

static bool has_word(const char *words, const char *word, size_t length) {
    for (; *words; words += *words == ' ') {
        size_t listed = strcspn(words, " ");
        if (listed == length && !memcmp(words, word, length)) {
            return true;
        }
        words += listed;
    }
    return false;
}

/* With a module every letter counts: ops.standard_normal is not ops.StandardNormal. */
static bool is_spelled(const sb_framework_call *call, const char *spelling, const char *last_dot) {
    return last_dot ? !strcmp(last_dot + 1, call->function) &&
                          has_word(call->modules, spelling, (size_t)(last_dot - spelling))
                    : sb_spelled_as(spelling, call->function);
}

static bool is_under(const sb_framework_call *call, const char *engine) {
    return !engine || has_word(call->engines, engine, strlen(engine));
}

static bool is_of_framework(const sb_framework_call *call, const char *engine) {
    return !strncmp(call->engines, engine, strcspn(engine, "-"));
}

static const sb_framework_call *find(const char *spelling, const char *engine,
                                     bool (*fits)(const sb_framework_call *, const char *)) {
    const char *last_dot = strrchr(spelling, '.');
    int initial = *(last_dot ? last_dot + 1 : spelling) | ' ';
    /* Every draw comes here, so the cheapest test is first. */
    for (size_t i = 0; i < sb_framework_call_count; i++) {
        const sb_framework_call *call = &sb_framework_calls[i];
        if ((*call->function | ' ') == initial && fits(call, engine) &&
            is_spelled(call, spelling, last_dot)) {
            return call;
        }
    }
    return NULL;
}

const sb_framework_call *sb_framework_call_find(const char *spelling, const char *engine) {
    return find(spelling, engine, is_under);
}

const sb_framework_call *sb_sister_call_find(const char *spelling, const char *engine) {
    return find(spelling, engine, is_of_framework);
}
