/* `seedbed find`: the requests that give some values. */
#include "api/find/find.h"
#include "server/cli/commands.h"
#include "server/cli/operand.h"
#include "server/cli/tensor_file.h"
#include "server/config/settings.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *texts[SB_FIELD_COUNT];

static const sb_flag flags[] = {
    {"seed", SB_FLAG_TEXT, &texts[SB_FIELD_SEED], "the program's seed [the common ones]",
     .placeholder = "N", .no_variable = true},
    {"dtype", SB_FLAG_TEXT, &texts[SB_FIELD_DTYPE], "of the values, where they do not say",
     .placeholder = "NAME", .no_variable = true},
    {"name", SB_FLAG_TEXT, &texts[SB_FIELD_NAME], "of the tensor, in a file that has several",
     .placeholder = "NAME", .no_variable = true},
    {0},
};

static const sb_usage usage = {
    .synopsis = "find VALUES [--seed N] [FLAGS]",
    .about = "Prints the requests that give VALUES, one a line, the likeliest first. VALUES is\n"
             "numbers as a program printed them, a file of those, a tensor's file, or - (standard\n"
             "input). Exits 0 if it finds one, 1 if not, and 2 if it cannot search.\n\n"
             "  seedbed find \"tensor([[ 0.1940,  2.1614]], device='cuda:0')\" --seed 42\n"
             "  seedbed find noise.npy\n",
    .tables = {flags, sb_settings_flags},
    .most_operands = INT_MAX,
};

/* A shell splits unquoted numbers into words. */
static void join_words(int count, char **words, sb_text *text) {
    for (int i = 0; i < count; i++) {
        sb_text_add(text, i ? " " : "");
        sb_text_add(text, words[i]);
    }
    if (text->failed) {
        sb_quit(SB_EXIT_USAGE, "the values do not fit in memory");
    }
}

int sb_find_main(int argc, char **argv) {
    int count = sb_flags_parse(&usage, argc, argv);
    if (!count) {
        sb_quit(SB_EXIT_USAGE, "find needs values, such as '0.3367, 0.1288, 0.2345', or a file; "
                               "see seedbed find --help");
    }
    sb_settings_apply();
    static sb_text text;
    join_words(count, argv + 1, &text);
    const char *path = text.data + (text.data[0] == '@');
    bool is_file = path != text.data || strcmp(path, "-") == 0 || access(path, F_OK) == 0;
    size_t size = text.size;
    const char *bytes =
        is_file ? sb_tensor_file_load(path, sb_settings.limits.npy_body_bytes, &size) : text.data;
    sb_json given[SB_FIELD_COUNT];
    sb_fields fields = {0};
    for (size_t i = 0; i < SB_FIELD_COUNT; i++) {
        if (texts[i]) {
            given[i] = sb_json_of_text(texts[i]);
            fields.values[i] = &given[i];
        }
    }
    static sb_arena arena;
    static sb_findings findings;
    sb_error error = {0};
    const sb_context context = {&sb_settings.limits, &(sb_progress){0}, &arena};
    if (!sb_find(&context, bytes, size, &fields, &findings, &error)) {
        bool is_meant_as_file =
            !is_file && strcmp(error.field, "values") == 0 && !strpbrk(path, " ,[(\n");
        sb_quit(SB_EXIT_USAGE, "%s%s", error.detail,
                is_meant_as_file ? ", and there is no file of that name" : "");
    }
    sb_tensor_file_require_unchanged();
    if (findings.requests.size &&
        (fputs(findings.requests.data, stdout) < 0 || fflush(stdout) != 0)) {
        sb_quit(SB_EXIT_USAGE, "cannot write the requests: %s", strerror(errno));
    }
    if (findings.note.size) {
        sb_complain("%s", findings.note.data);
    }
    return findings.requests.size ? EXIT_SUCCESS : EXIT_FAILURE;
}
