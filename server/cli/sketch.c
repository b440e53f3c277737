/* `seedbed sketch`, and comparing a file with a sketch. */
#include "server/cli/sketch.h"

#include "api/check/match.h"
#include "api/json/parse.h"
#include "api/sketch/sketch.h"
#include "server/cli/commands.h"
#include "server/cli/tensor_file.h"
#include "server/config/settings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* With no request to tell the size, this bounds what is read from a pipe. */
#define MOST_PIPED_BYTES ((uint64_t)1 << 32)

static const char *chosen_name;

static const sb_flag flags[] = {
    {"name", SB_FLAG_TEXT, &chosen_name, "the tensor, in a file of several", .placeholder = "NAME",
     .no_variable = true},
    {0},
};

static const sb_usage usage = {
    .synopsis = "sketch FILE [--name NAME]",
    .about = "Prints a line from which a tensor's relative error can be estimated later. FILE is\n"
             "npy, safetensors, onnx or GGUF; - is standard input.\n\n"
             "  seedbed sketch expected.npy > expected.txt\n"
             "  seedbed check output.npy --sketch \"$(cat expected.txt)\" --rtol 1e-5\n",
    .tables = {flags},
    .most_operands = 1,
};

static const sb_stored_tensor *choose(const sb_stored_file *file, const char *path,
                                      const char *name) {
    if (!name && file->count != 1) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" has %zu tensors; choose one with --name", path, file->count);
    }
    const sb_stored_tensor *tensor = name ? sb_stored_find(file, name) : file->tensors;
    if (!tensor) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" has no tensor called \"%.200s\"", path, name);
    }
    if (!tensor->dtype || tensor->block) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" does not tell a dtype of plain numbers; save it as safetensors", path);
    }
    return tensor;
}

static void sketch_file(const char *path, const char *name, char text[SB_SKETCH_SIZE]) {
    sb_settings_apply();
    size_t size;
    const char *bytes = sb_tensor_file_load(path, MOST_PIPED_BYTES, &size);
    static sb_arena arena;
    sb_stored_file file;
    sb_error error;
    if (!sb_check_read(&(sb_context){&sb_any_json, &(sb_progress){0}, &arena}, path, bytes, size,
                       UINT64_MAX, &file, &error) ||
        !sb_sketch_write(choose(&file, path, name), text, &error)) {
        sb_quit(SB_EXIT_USAGE, "\"%s\": %s", path, error.detail);
    }
    sb_tensor_file_require_unchanged();
    sb_arena_free(&arena);
}

int sb_sketch_main(int argc, char **argv) {
    if (sb_flags_parse(&usage, argc, argv) != 1) {
        sb_quit(SB_EXIT_USAGE, "sketch needs a file; see seedbed sketch --help");
    }
    char text[SB_SKETCH_SIZE];
    sketch_file(argv[1], chosen_name, text);
    if (puts(text) < 0 || fflush(stdout) != 0) {
        sb_quit(EXIT_FAILURE, "cannot write the sketch");
    }
    return EXIT_SUCCESS;
}

int sb_check_sketch(const char *path, const char *name, const char *expected, const char *rtol) {
    char text[SB_SKETCH_SIZE], *end = NULL;
    double allowed = rtol ? strtod(rtol, &end) : NAN;
    if (!rtol || end == rtol || *end || !(allowed >= 0 && isfinite(allowed))) {
        sb_quit(SB_EXIT_USAGE, "--sketch needs --rtol, a number from 0 up such as 1e-5");
    }
    sketch_file(path, name, text);
    sb_sketch_verdict verdict;
    sb_error error;
    if (!sb_sketch_compare(text, expected, &verdict, &error)) {
        sb_quit(SB_EXIT_USAGE, "%s", error.detail);
    }
    bool agrees = verdict.error <= allowed;
    if (verdict.inexact) {
        printf("%s differ\n", verdict.inexact);
    } else {
        printf("%s: the relative error is about %.2g, and --rtol is %g\n",
               agrees ? "close" : "too far", verdict.error, allowed);
    }
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
