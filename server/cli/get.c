/* `seedbed get`: a tensor or bundle without a server. */
#include "api/formats/extension.h"
#include "server/cli/bar.h"
#include "server/cli/commands.h"
#include "server/cli/get_body.h"
#include "server/cli/get_drafts.h"
#include "server/cli/get_folder.h"
#include "server/cli/get_output.h"
#include "server/cli/operand.h"
#include "server/config/settings.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

static const char *output_path, *format;
static uint64_t shard_bytes = 5000000000;
static bool gives_shard_bytes, may_replace;

static const sb_flag flags[] = {
    {"output", SB_FLAG_TEXT, &output_path, "write here, not to standard output",
     .placeholder = "FILE", .letter = 'o', .no_variable = true},
    {"format", SB_FLAG_TEXT, &format, "raw, npy, safetensors, gguf, onnx, json or indexed",
     .placeholder = "NAME", .no_variable = true},
    {"shard-bytes", SB_FLAG_NUMBER, &shard_bytes, "bytes of tensors in a safetensors file of DIR/",
     .least = 1, .no_variable = true, .given = &gives_shard_bytes},
    {"replace", SB_FLAG_SWITCH, &may_replace,
     .help = "let -o DIR/ replace or remove files that are there"},
    {0},
};

static const sb_usage usage = {
    .synopsis = "get REQUEST [-o FILE | -o DIR/] [FLAGS]",
    .about =
        "Writes the bytes that a server would answer. REQUEST is JSON, a query string, @FILE\n"
        "or @- (standard input); one with \"tensors\" or \"draws\" is a bundle. If it names no\n"
        "format, FILE's extension does: .npy, .safetensors, .gguf, .pb or .json. FILE appears\n"
        "whole or not at all. DIR/ gets a checkpoint as transformers loads it, or with --format\n"
        "npy, raw or onnx a file per tensor.\n\n"
        "  seedbed get 'op=normal&shape=2,3&seed=42&format=json'\n"
        "  seedbed get '{\"op\":\"normal\",\"shape\":[2,3],\"engine\":\"torch\"}' -o x.npy\n"
        "  seedbed get @model.json -o model.safetensors\n"
        "  seedbed get @model.json -o inputs/ --format raw\n",
    .tables = {flags, sb_settings_flags},
};

static void refuse_misleading_name(const sb_reply *reply) {
    const sb_format *written = reply->body ? reply->body->format : &sb_format_json;
    if (sb_name_suits(output_path, written)) {
        return;
    }
    const sb_format *promised = sb_format_promised_by(output_path);
    if (promised) {
        sb_quit(SB_EXIT_USAGE,
                "the name %s promises %s, and the request's format is %s; choose with --format %s "
                "or --format %s",
                output_path, promised->name, written->name, promised->name, written->name);
    }
    sb_quit(SB_EXIT_USAGE,
            "the name %s promises %s, which seedbed does not write; end it in %s, or add --format "
            "%s to write that under this name",
            output_path, sb_other_kind_promised_by(output_path),
            reply->is_bundle ? ".safetensors" : ".npy, .safetensors, .pb, .json or .bin",
            written->name);
}

static void write_file(sb_reply *reply, int threads) {
    sb_output_open(output_path, reply->body != NULL);
    sb_bar_start(reply->body ? reply->size : 0);
    if (reply->body) {
        sb_write_body(reply->body, 0, reply->size, threads);
    } else {
        sb_output_write(reply->text, reply->size);
    }
    sb_output_close();
    sb_draft_commit();
}

int sb_get_main(int argc, char **argv) {
    sb_require_operands(1, sb_count_operands(&usage, argc, argv), argv);
    sb_settings_apply();
    if (output_path) {
        sb_straighten_path((char *)output_path); /* it lies in argv */
    }
    bool is_folder = output_path && output_path[strlen(output_path) - 1] == '/';
    if (!is_folder && (may_replace || gives_shard_bytes)) {
        sb_quit(SB_EXIT_USAGE, "%s needs a folder: write -o DIR/, with the slash",
                may_replace ? "--replace" : "--shard-bytes");
    }
    const sb_format *promised = is_folder     ? &sb_format_safetensors
                                : output_path ? sb_format_promised_by(output_path)
                                              : NULL;
    sb_text_request request = {
        .default_format = promised ? promised->name : NULL,
        .format = format,
        .by_parts = is_folder,
    };
    static sb_reply reply;
    sb_answer_operand(argv[1], &request, EXIT_FAILURE, &reply);
    if (output_path && !is_folder && !format) {
        refuse_misleading_name(&reply);
    }
    if (is_folder) {
        sb_write_folder(reply.body, &(sb_folder){output_path, shard_bytes, gives_shard_bytes,
                                                 may_replace, (int)sb_settings.threads});
    } else {
        write_file(&reply, (int)sb_settings.threads);
    }
    sb_bar_clear();
    sb_free_answer(&reply);
    return EXIT_SUCCESS;
}
