/* Command-line flags as rows of tables. `--max-streams` is also SEEDBED_MAX_STREAMS. */
#ifndef SB_FLAGS_H
#define SB_FLAGS_H

#include "server/config/quit.h"

typedef enum {
    SB_FLAG_SWITCH,   /* bool; it takes no value, and has no variable */
    SB_FLAG_TEXT,     /* const char * */
    SB_FLAG_LIST,     /* const char *, comma-separated; a repeat is refused, not an override */
    SB_FLAG_NUMBER,   /* uint64_t: 4096, 1e6, 2^20, 4MiB */
    SB_FLAG_DURATION, /* uint64_t milliseconds: 10, 0.5, 250ms, 2min */
} sb_flag_kind;

/* A table ends with a row that has no name. */
typedef struct {
    const char *name;
    sb_flag_kind kind;
    void *value; /* holds the default until the flag is given */
    const char *help;
    uint64_t least, most;    /* `most` of 0: 2^62 */
    const char *placeholder; /* in --help; each kind has its own by default */
    int letter;              /* a short form, such as -o */
    bool no_variable;
    bool *given; /* may be NULL; set if the flag or its variable is there */
} sb_flag;

typedef struct {
    const char *synopsis; /* what follows "seedbed " */
    const char *about;    /* whole lines */
    const sb_flag *tables[4];
    int most_operands;
} sb_usage;

/* Reads the environment, then argv, whose first word is the command. Operands move to argv[1] and
 * on, and their count is returned. Exits after --help or a mistake. */
int sb_flags_parse(const sb_usage *usage, int argc, char **argv);

#endif
