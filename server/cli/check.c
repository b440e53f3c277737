/* `seedbed check`: whether a file holds the tensors of a request. */
#include "api/check/check.h"
#include "api/formats/extension.h"
#include "api/formats/safetensors.h"
#include "api/json/parse.h"
#include "server/cli/bar.h"
#include "server/cli/commands.h"
#include "server/cli/operand.h"
#include "server/cli/sketch.h"
#include "server/cli/tensor_file.h"
#include "server/config/quantity.h"
#include "server/config/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *ulp_text, *sketch, *rtol, *sketched_name;
static bool is_subset;

static const sb_flag flags[] = {
    {"ulp", SB_FLAG_TEXT, &ulp_text, "let floats lie this many steps of their dtype apart",
     .placeholder = "N", .no_variable = true},
    {"subset", SB_FLAG_SWITCH, &is_subset,
     .help = "let the file hold tensors that the request lacks"},
    {"sketch", SB_FLAG_TEXT, &sketch, "compare with this sketch, and not with a request",
     .placeholder = "TEXT", .no_variable = true},
    {"rtol", SB_FLAG_TEXT, &rtol, "the relative error that --sketch allows", .placeholder = "R",
     .no_variable = true},
    {"name", SB_FLAG_TEXT, &sketched_name, "the tensor for --sketch, in a file of several",
     .placeholder = "NAME", .no_variable = true},
    {0},
};

static const sb_usage usage = {
    .synopsis = "check FILE REQUEST [--ulp N] [--subset] [FLAGS]",
    .about = "Compares a raw, npy, onnx, safetensors or GGUF FILE (- is standard input) with the\n"
             "tensors of REQUEST, written as for get. Without --ulp they must agree bit for bit.\n"
             "Exits 0 if they agree, 1 if they do not, and 2 if they cannot be compared.\n\n"
             "  seedbed check noise.f32 'engine=torch&seed=42&op=normal&shape=4,64,64'\n"
             "  seedbed check model.safetensors @model.json --ulp 1\n"
             "  seedbed check output.npy --sketch \"$(cat expected.txt)\" --rtol 1e-5\n",
    .tables = {flags, sb_settings_flags},
};

static uint64_t read_tolerance(void) {
    uint64_t ulp = SB_BIT_FOR_BIT;
    if (ulp_text && (!sb_number_parse(ulp_text, &ulp) || ulp == SB_BIT_FOR_BIT)) {
        sb_quit(SB_EXIT_USAGE, "--ulp takes a whole number from 0 up, not \"%s\"", ulp_text);
    }
    return ulp;
}

static uint64_t total_bytes, shown_bytes;

static bool show_progress(sb_progress *progress) {
    uint64_t done = (uint64_t)(progress->fraction * (double)total_bytes);
    sb_bar_advance(done - shown_bytes);
    shown_bytes = done;
    return true;
}

static sb_stored_file open_file(const sb_context *context, const char *path, uint64_t raw_size,
                                size_t parts) {
    size_t size;
    const char *bytes =
        sb_tensor_file_load(path, 2 * raw_size + SB_SAFETENSORS_MOST_HEADER_BYTES, &size);
    sb_stored_file file;
    sb_error error;
    if (!sb_check_read(context, path, bytes, size, raw_size, &file, &error)) {
        sb_quit(SB_EXIT_USAGE, "\"%s\": %s", path, error.detail);
    }
    if (!file.format->container && parts != 1) {
        sb_quit(SB_EXIT_USAGE,
                "the request has %zu tensors, so \"%s\" must be a safetensors file, or GGUF", parts,
                path);
    }
    return file;
}

static void suggest_find(const sb_stored_file *file, const sb_dtype *dtype) {
    bool is_untyped =
        file->count == 1 && (!file->tensors->dtype_text || file->tensors->opaque_size);
    fflush(stdout);
    sb_complain("to look for the request behind the file: seedbed find FILE --seed N%s%s%s",
                file->count > 1 ? " --name TENSOR" : "", is_untyped ? " --dtype " : "",
                is_untyped ? dtype->name : "");
}

int sb_check_main(int argc, char **argv) {
    int operands = sb_count_operands(&usage, argc, argv);
    if (sketch ? operands != 1 || ulp_text || is_subset : rtol || sketched_name) {
        sb_quit(
            SB_EXIT_USAGE,
            "a sketch is compared as in: seedbed check FILE --sketch TEXT --rtol R [--name NAME]");
    }
    if (sketch) {
        return sb_check_sketch(argv[1], sketched_name, sketch, rtol);
    }
    sb_require_operands(2, operands, argv);
    sb_verdict verdict = {.tolerance = read_tolerance(), .is_subset = is_subset};
    if (strcmp(argv[1], "-") == 0 && strcmp(argv[2], "@-") == 0) {
        sb_quit(SB_EXIT_USAGE, "the file and the request cannot both come from standard input");
    }
    if (access(argv[1], F_OK) != 0 && (argv[1][0] == '@' || strpbrk(argv[1], "{="))) {
        sb_quit(SB_EXIT_USAGE, "there is no file \"%.80s\"; usage: seedbed %s", argv[1],
                usage.synopsis);
    }
    sb_settings_apply();
    static sb_reply reply;
    /* The name may be all that made a bundle a GGUF. */
    bool is_gguf = sb_format_promised_by(argv[1]) == &sb_format_gguf;
    sb_text_request request = {
        .default_format = is_gguf ? sb_format_gguf.name : NULL, .format = "raw", .by_parts = true};
    sb_answer_operand(argv[2], &request, SB_EXIT_USAGE, &reply);
    size_t parts = reply.body->part_count;
    if (!parts) {
        sb_quit(SB_EXIT_USAGE, "the request has no tensors, so there is nothing to compare; a draw "
                               "counts only if it has a name");
    }
    total_bytes = sb_check_raw_size(&reply);
    static sb_arena arena;
    sb_progress progress = {.threads = (int)sb_settings.threads};
    const sb_context context = {&sb_any_json, &progress, &arena};
    sb_stored_file file = open_file(&context, argv[1], total_bytes, parts);
    sb_bar_start(total_bytes);
    progress.hook = show_progress;
    sb_error error;
    if (!sb_check(&context, &reply, &file, &verdict, &error)) {
        sb_quit(SB_EXIT_USAGE, "%s", error.detail);
    }
    sb_bar_clear();
    sb_tensor_file_require_unchanged();
    fputs(verdict.report.data, stdout);
    if (verdict.differing) {
        suggest_find(&file, reply.body->part(reply.body, 0).dtype);
    }
    free(verdict.report.data);
    sb_free_answer(&reply);
    sb_arena_free(&arena);
    return verdict.agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
