#include "server/config/flags.h"

#include "api/base/text.h"
#include "server/config/quantity.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EACH_FLAG(flag, usage)                                                                     \
    for (size_t at = 0; at < SB_COUNT_OF((usage)->tables) && (usage)->tables[at]; at++)            \
        for (const sb_flag *(flag) = (usage)->tables[at]; (flag)->name; (flag)++)

static bool is_text(const sb_flag *flag) {
    return flag->kind == SB_FLAG_TEXT || flag->kind == SB_FLAG_LIST;
}

static sb_phrase amount_text(const sb_flag *flag, uint64_t amount) {
    return flag->kind == SB_FLAG_DURATION ? sb_duration_text(amount) : sb_number_text(amount);
}

static void print_flag(const sb_flag *flag) {
    static const char *const placeholders[] = {[SB_FLAG_SWITCH] = "",
                                               [SB_FLAG_TEXT] = "TEXT",
                                               [SB_FLAG_LIST] = "A,B",
                                               [SB_FLAG_NUMBER] = "N",
                                               [SB_FLAG_DURATION] = "SECONDS"};
    int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("  ");
    width += printf("--%s %s", flag->name,
                    flag->placeholder ? flag->placeholder : placeholders[flag->kind]);
    printf("%*s%s", SB_MAX(32 - width, 1), "", flag->help);
    if (is_text(flag) && *(const char **)flag->value) {
        printf(" [%s]", *(const char **)flag->value);
    } else if (!is_text(flag) && flag->kind != SB_FLAG_SWITCH && *(uint64_t *)flag->value) {
        printf(" [%s]", amount_text(flag, *(uint64_t *)flag->value).text);
    }
    putchar('\n');
}

static _Noreturn void print_help(const sb_usage *usage) {
    printf("usage: seedbed %s\n\n%s\nFlags [defaults]:\n", usage->synopsis, usage->about);
    EACH_FLAG(flag, usage) {
        print_flag(flag);
    }
    puts("\nA flag is also a variable: --port is SEEDBED_PORT. Write numbers as 4096, 1e6, 2^20 or"
         "\n4MiB, and times as 10, 250ms or 2min.");
    exit(EXIT_SUCCESS);
}

static void assign(const sb_flag *flag, const char *source, const char *text) {
    if (!*text) {
        sb_quit(SB_EXIT_USAGE, "%s needs a value", source);
    }
    if (flag->given) {
        *flag->given = true;
    }
    if (is_text(flag)) {
        *(const char **)flag->value = text;
        return;
    }
    bool is_time = flag->kind == SB_FLAG_DURATION;
    uint64_t most = flag->most ? flag->most : 1ULL << 62;
    uint64_t amount;
    if (!(is_time ? sb_duration_parse : sb_number_parse)(text, &amount) || amount < flag->least ||
        amount > most) {
        sb_quit(SB_EXIT_USAGE, "%s takes %s from %s to %s, not \"%s\"", source,
                is_time ? "a time" : "a whole number", amount_text(flag, flag->least).text,
                amount_text(flag, most).text, text);
    }
    *(uint64_t *)flag->value = amount;
}

static void read_variable(const sb_flag *flag) {
    char name[64];
    snprintf(name, sizeof name, "SEEDBED_%s", flag->name);
    for (char *at = name; *at; at++) {
        *at = (char)(*at == '-' ? '_' : toupper(*at));
    }
    const char *text = getenv(name);
    /* Kubernetes and Docker links describe a service named seedbed as SEEDBED_PORT=tcp://... */
    if (text && *text && !sb_starts_with(text, "tcp://")) {
        assign(flag, name, text);
    }
}

/* The value that `word` gives to `flag`: NULL if it is another flag, `word` itself if the value is
 * the next word. */
static const char *match(const sb_flag *flag, const char *word) {
    if (flag->letter && word[0] == '-' && word[1] == flag->letter) {
        return word[2] ? word + 2 + (word[2] == '=') : word;
    }
    size_t length = strlen(flag->name);
    if (strncmp(word, "--", 2) != 0 || strncmp(word + 2, flag->name, length) != 0) {
        return NULL;
    }
    const char *rest = word + 2 + length;
    return *rest == '=' ? rest + 1 : *rest ? NULL : word;
}

static bool is_repeated(const sb_flag *flag, char **later_words) {
    while (*later_words && !match(flag, *later_words)) {
        later_words++;
    }
    return *later_words;
}

/* Returns how many further words it took. */
static int read_flag(const sb_usage *usage, const char *command, char **words) {
    EACH_FLAG(flag, usage) {
        const char *text = match(flag, words[0]);
        if (!text) {
            continue;
        }
        char source[64];
        snprintf(source, sizeof source, "--%s", flag->name);
        if (flag->kind == SB_FLAG_LIST && is_repeated(flag, words + 1)) {
            sb_quit(SB_EXIT_USAGE, "give %s once, with commas between the values", source);
        }
        bool separate = text == words[0];
        if (flag->kind == SB_FLAG_SWITCH) {
            if (!separate) {
                sb_quit(SB_EXIT_USAGE, "%s takes no value", source);
            }
            *(bool *)flag->value = true;
            return 0;
        }
        if (separate) {
            text = words[1] && strncmp(words[1], "--", 2) != 0 ? words[1] : "";
        }
        assign(flag, source, text);
        return separate;
    }
    sb_quit(SB_EXIT_USAGE, "%s has no flag %.*s; see seedbed %s --help", command,
            (int)strcspn(words[0], "="), words[0], command);
}

/* "-" and a negative number are operands. */
static bool is_flag(const char *word) {
    return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]);
}

int sb_flags_parse(const sb_usage *usage, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(usage);
        }
    }
    EACH_FLAG(flag, usage) {
        if (!flag->no_variable && flag->kind != SB_FLAG_SWITCH) {
            read_variable(flag);
        }
    }
    int operands = 0;
    bool flags_ended = false;
    for (int i = 1; i < argc; i++) {
        if (!flags_ended && strcmp(argv[i], "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && is_flag(argv[i])) {
            i += read_flag(usage, argv[0], argv + i);
        } else if (operands < usage->most_operands) {
            argv[++operands] = argv[i];
        } else {
            sb_quit(SB_EXIT_USAGE, "unexpected \"%s\"; usage: seedbed %s", argv[i],
                    usage->synopsis);
        }
    }
    return operands;
}
