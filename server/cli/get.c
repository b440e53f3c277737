/* `seedbed get`: a tensor or bundle without a server. */
#include "server/cli/commands.h"
#include "server/cli/get_body.h"
#include "server/cli/get_output.h"
#include "server/cli/get_progress.h"
#include "server/config/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *output_path;

static const sb_flag flags[] = {
    {"output", SB_FLAG_TEXT, &output_path, "write here, not to standard output",
     .placeholder = "FILE", .letter = 'o', .no_variable = true},
    {0},
};

static const sb_usage usage = {
    .synopsis = "get REQUEST [-o FILE] [FLAGS]",
    .about = "Writes the bytes that a server would answer. REQUEST is JSON, a query string, @FILE\n"
             "or @- (standard input); one with \"tensors\" is a bundle. If it names no format,\n"
             "FILE's extension does: .npy, .safetensors or .json. FILE appears whole or not at "
             "all.\n\n"
             "  seedbed get 'op=normal&shape=2,3&seed=42&format=json'\n"
             "  seedbed get '{\"op\":\"normal\",\"shape\":[2,3],\"engine\":\"torch\"}' -o x.npy\n"
             "  seedbed get @model.json -o model.safetensors\n",
    .tables = {flags, sb_settings_flags},
    .most_operands = 1,
};

static const char *format_of_extension(const char *path) {
    static const char *const formats[] = {"npy", "safetensors", "json"};
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < SB_COUNT_OF(formats); i++) {
        if (strcasecmp(dot + 1, formats[i]) == 0) {
            return formats[i];
        }
    }
    return NULL;
}

/* Stops soon after the limit, as the file may be endless. The caller frees the text. */
static char *read_request(const char *path, uint64_t limit, size_t *size) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char *text = NULL, piece[1 << 16];
    FILE *copy = file ? open_memstream(&text, size) : NULL;
    for (uint64_t total = 0; copy && total <= limit && !feof(file) && !ferror(file);) {
        size_t got = fread(piece, 1, sizeof piece, file);
        total += got;
        if (fwrite(piece, 1, got, copy) < got) {
            sb_quit(EXIT_FAILURE, "the request in \"%s\" does not fit in memory", path);
        }
    }
    if (!copy || ferror(file) || fclose(copy)) {
        sb_quit(EXIT_FAILURE, "cannot read the request from \"%s\": %s", path, strerror(errno));
    }
    fclose(file);
    return text;
}

static _Noreturn void refuse(const char *operand, const sb_error *error) {
    if (error->status == SB_UNREADABLE && operand[0] != '@' && !strpbrk(operand, "{=")) {
        sb_quit(SB_EXIT_USAGE,
                "\"%.80s\" is neither JSON nor a query string; to read a file, write @FILE",
                operand);
    }
    bool names_field = !error->field[0] || strstr(error->detail, error->field) == error->detail;
    sb_quit(error->status == SB_NO_MEMORY ? EXIT_FAILURE : SB_EXIT_USAGE, "%s%s%s",
            names_field ? "" : error->field, names_field ? "" : ": ", error->detail);
}

static void answer(const char *operand, sb_reply *reply) {
    const sb_limits *limits = &sb_settings.limits;
    size_t size = strlen(operand);
    char *from_file =
        operand[0] == '@' ? read_request(operand + 1, limits->json_body_bytes, &size) : NULL;
    sb_error error;
    bool answered =
        size <= limits->json_body_bytes
            ? sb_api_answer_text(limits, from_file ? from_file : operand, size,
                                 format_of_extension(output_path), reply, &error)
            : sb_fail(&error, NULL, "a request may have %" PRIu64 " bytes (--max-json-body-bytes)",
                      limits->json_body_bytes);
    free(from_file);
    if (!answered) {
        refuse(operand, &error);
    }
}

int sb_get_main(int argc, char **argv) {
    if (sb_flags_parse(&usage, argc, argv) == 0) {
        sb_quit(SB_EXIT_USAGE, "get needs a request, such as 'op=normal&shape=2,3&format=json'; "
                               "see seedbed get --help");
    }
    sb_settings_apply();
    int threads = (int)sb_settings.threads;
    static sb_reply reply;
    answer(argv[1], &reply);

    sb_output_open(output_path, reply.body != NULL);
    sb_progress_start(reply.body ? reply.size : 0);
    if (reply.body) {
        sb_write_body(&reply, threads);
    } else {
        while (reply.task) {
            sb_reply_step(&reply, threads);
            sb_progress_show(sb_reply_progress(&reply));
        }
        sb_progress_clear();
        sb_output_write(reply.text, reply.size);
    }
    sb_progress_clear();
    sb_output_finish();
    sb_reply_free(&reply);
    return EXIT_SUCCESS;
}
