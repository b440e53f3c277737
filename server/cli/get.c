/* `seedbed get`: a tensor or bundle without a server. */
#include "server/cli/commands.h"
#include "server/cli/get_body.h"
#include "server/cli/get_folder.h"
#include "server/cli/get_output.h"
#include "server/cli/get_progress.h"
#include "server/cli/operand.h"
#include "server/config/settings.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *output_path, *format;
static uint64_t shard_bytes = SB_USUAL_SHARD_BYTES;

static const sb_flag flags[] = {
    {"output", SB_FLAG_TEXT, &output_path, "write here, not to standard output",
     .placeholder = "FILE", .letter = 'o', .no_variable = true},
    {"format", SB_FLAG_TEXT, &format, "raw, npy, safetensors, onnx, json or indexed",
     .placeholder = "NAME", .no_variable = true},
    {"shard-bytes", SB_FLAG_NUMBER, &shard_bytes, "bytes of tensors in a safetensors file of DIR/",
     .least = 1, .no_variable = true},
    {0},
};

static const sb_usage usage = {
    .synopsis = "get REQUEST [-o FILE | -o DIR/] [FLAGS]",
    .about =
        "Writes the bytes that a server would answer. REQUEST is JSON, a query string, @FILE\n"
        "or @- (standard input); one with \"tensors\" or \"draws\" is a bundle. If it names no\n"
        "format, FILE's extension does: .npy, .safetensors or .json. FILE appears whole or not\n"
        "at all. DIR/ gets a checkpoint as transformers loads it, or with --format npy, raw or\n"
        "onnx a file per tensor.\n\n"
        "  seedbed get 'op=normal&shape=2,3&seed=42&format=json'\n"
        "  seedbed get '{\"op\":\"normal\",\"shape\":[2,3],\"engine\":\"torch\"}' -o x.npy\n"
        "  seedbed get @model.json -o model.safetensors\n"
        "  seedbed get @model.json -o inputs/ --format raw\n",
    .tables = {flags, sb_settings_flags},
};

/* The entry of a list, ended by NULL, that is the output's extension. */
static const char *extension_among(const char *const *extensions) {
    const char *dot = output_path ? strrchr(output_path, '.') : NULL;
    while (dot && *extensions && strcasecmp(dot + 1, *extensions) != 0) {
        extensions++;
    }
    return dot ? *extensions : NULL;
}

static void warn_of_extension(const sb_reply *reply) {
    static const char *const misleading[] = {"npz", "pt",   "pth", "pkl", "pb",  "onnx",
                                             "h5",  "gguf", "csv", "tsv", "txt", NULL};
    const char *extension = extension_among(misleading);
    if (extension) {
        sb_complain("warning: the extension .%s names no format here, so %s gets %s. Choose one "
                    "with --format: raw, npy, safetensors, json, or onnx for a .pb file",
                    extension, output_path, reply->is_bundle ? "safetensors" : "raw bytes");
    }
}

static void write_file(sb_reply *reply, int threads) {
    sb_output_open(output_path, reply->body != NULL);
    sb_progress_start(reply->body ? reply->size : 0);
    if (reply->body) {
        sb_write_body(reply, threads);
    } else {
        while (reply->task) {
            sb_reply_step(reply, threads);
            sb_progress_show(sb_reply_progress(reply));
        }
        sb_progress_clear();
        sb_output_write(reply->text, reply->size);
    }
    sb_output_close();
    sb_output_finish();
}

int sb_get_main(int argc, char **argv) {
    static const char *const formats[] = {"npy", "safetensors", "json", NULL};
    sb_take_operands(&usage, 1, argc, argv);
    sb_settings_apply();
    bool is_folder = output_path && output_path[strlen(output_path) - 1] == '/';
    if (!is_folder && shard_bytes != SB_USUAL_SHARD_BYTES) {
        sb_quit(SB_EXIT_USAGE, "--shard-bytes needs a folder: write -o DIR/, with the slash");
    }
    sb_text_request request = {
        .default_format = is_folder ? "safetensors" : extension_among(formats),
        .format = format,
        .by_parts = is_folder,
    };
    static sb_reply reply;
    sb_answer_operand(argv[1], &request, EXIT_FAILURE, &reply);
    sb_print_warnings(&reply, is_folder);
    if (!format && !request.names_format) {
        warn_of_extension(&reply);
    }
    if (is_folder) {
        sb_write_folder(&reply, output_path, shard_bytes, (int)sb_settings.threads);
    } else {
        write_file(&reply, (int)sb_settings.threads);
    }
    sb_progress_clear();
    sb_free_answer(&reply);
    return EXIT_SUCCESS;
}
