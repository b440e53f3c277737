#include "server/cli/get_folder.h"

#include "api/formats/format.h"
#include "api/parts.h"
#include "server/cli/get_body.h"
#include "server/cli/get_output.h"
#include "server/cli/get_progress.h"
#include "server/cli/operand.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WHOLE_MODEL "model.safetensors"
#define INDEX WHOLE_MODEL ".index.json"
#define FIVE_DIGITS "[0-9][0-9][0-9][0-9][0-9]"

typedef struct {
    char text[NAME_MAX + 1];
} file_name;

static void write_file(const char *folder, const char *name, sb_reply *file, int threads) {
    sb_output_open_in(folder, name);
    sb_write_body(file, threads);
    sb_output_close();
    sb_reply_free(file);
}

/* Percent-encodes what could lead out of the folder, hide the file or upset a terminal. No two
 * names give one file. Raw files get no extension, as Triton's perf_analyzer wants. */
static file_name file_name_of(const char *tensor, const sb_format *format) {
    char extension[32] = "";
    if (format != &sb_format_raw) {
        snprintf(extension, sizeof extension, ".%s",
                 format == &sb_format_onnx ? "pb" : format->name);
    }
    file_name name = {"%"};
    size_t length = !tensor[0];
    for (const char *at = tensor; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool is_plain = byte >= ' ' && !strchr("/\\%\x7F", byte) && !(byte == '.' && at == tensor);
        if (length + (is_plain ? 1 : 3) + strlen(extension) > NAME_MAX) {
            sb_quit(SB_EXIT_USAGE, "the name \"%.80s...\" is too long for a file's %d bytes",
                    tensor, NAME_MAX);
        }
        length += (size_t)snprintf(name.text + length, sizeof name.text - length,
                                   is_plain ? "%c" : "%%%02X", byte);
    }
    snprintf(name.text + length, sizeof name.text - length, "%s", extension);
    return name;
}

static void write_each_tensor(const sb_reply *reply, const char *folder, int threads) {
    const sb_format *format = sb_parts_format(reply);
    for (size_t i = 0; i < sb_part_count(reply); i++) {
        file_name_of(sb_part_at(reply, i).name, format); /* refuses before anything is made */
    }
    sb_output_make_folder(folder);
    for (size_t i = 0; i < sb_part_count(reply); i++) {
        sb_reply file;
        sb_error error;
        if (!sb_part_file(reply, i, &file, &error)) {
            sb_quit_refused(&error);
        }
        write_file(folder, file_name_of(sb_part_at(reply, i).name, format).text, &file, threads);
    }
    sb_output_finish();
}

static file_name shard_name(size_t number, size_t count) {
    file_name name = {WHOLE_MODEL};
    if (count > 1) {
        snprintf(name.text, sizeof name.text, "model-%05zu-of-%05zu.safetensors", number, count);
    }
    return name;
}

static void write_index(const sb_reply *reply, const char *folder, uint64_t shard_bytes,
                        size_t shards) {
    sb_text index = {0};
    uint64_t total = 0;
    sb_text_add(&index, "{\n  \"weight_map\": {");
    for (size_t i = 0, end = 0, number = 0; i < sb_part_count(reply); i++) {
        if (i == end) {
            end = sb_shard_end(reply, i, shard_bytes);
            number++;
        }
        sb_part part = sb_part_at(reply, i);
        total += part.size;
        sb_text_add(&index, i ? ",\n    " : "\n    ");
        sb_text_add_json_string(&index, part.name);
        sb_text_add(&index, ": ");
        sb_text_add_json_string(&index, shard_name(number, shards).text);
    }
    sb_text_add(&index, "\n  },\n  \"metadata\": {\"total_size\": ");
    sb_text_add_integer(&index, total);
    sb_text_add(&index, "}\n}\n");
    if (index.failed) {
        sb_quit(EXIT_FAILURE, "the index does not fit in memory");
    }
    sb_output_open_in(folder, INDEX);
    sb_output_write(index.data, index.size);
    sb_output_close();
    free(index.data);
}

static bool is_of_older_checkpoint(const char *name, size_t shards) {
    if (fnmatch("model-" FIVE_DIGITS "-of-" FIVE_DIGITS ".safetensors", name, 0) == 0) {
        return shards == 1 || strtoull(strrchr(name, '-') + 1, NULL, 10) != shards;
    }
    return strcmp(name, shards > 1 ? WHOLE_MODEL : INDEX) == 0;
}

/* A loader would take an older model.safetensors in place of the new shards, or mix two sets. */
static void remove_older_checkpoint(const char *folder, size_t shards) {
    DIR *listing = opendir(folder);
    if (!listing) {
        sb_quit(EXIT_FAILURE, "cannot list %s: %s", folder, strerror(errno));
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!is_of_older_checkpoint(entry->d_name, shards)) {
            continue;
        }
        sb_progress_clear();
        if (unlinkat(dirfd(listing), entry->d_name, 0) != 0) {
            sb_quit(EXIT_FAILURE, "cannot remove the older %s%s: %s", folder, entry->d_name,
                    strerror(errno));
        }
        sb_complain("removed %s%s, which the new checkpoint replaces", folder, entry->d_name);
    }
    closedir(listing);
}

static void write_checkpoint(const sb_reply *reply, const char *folder, uint64_t shard_bytes,
                             int threads) {
    size_t parts = sb_part_count(reply), shards = !parts;
    for (size_t first = 0; first < parts; first = sb_shard_end(reply, first, shard_bytes)) {
        shards++;
    }
    sb_output_make_folder(folder);
    for (size_t number = 1, first = 0; number <= shards; number++) {
        size_t end = parts ? sb_shard_end(reply, first, shard_bytes) : 0;
        sb_reply file;
        sb_error error;
        if (!sb_shard_file(reply, first, end, &file, &error)) {
            sb_quit_refused(&error);
        }
        write_file(folder, shard_name(number, shards).text, &file, threads);
        first = end;
    }
    if (shards > 1) {
        write_index(reply, folder, shard_bytes, shards);
    }
    sb_output_finish();
    remove_older_checkpoint(folder, shards);
}

void sb_write_folder(const sb_reply *reply, const char *folder, uint64_t shard_bytes, int threads) {
    if (!reply->body) {
        sb_quit(SB_EXIT_USAGE, "a folder takes any format but json");
    }
    sb_progress_start(reply->size);
    if (sb_parts_format(reply) == &sb_format_safetensors) {
        write_checkpoint(reply, folder, shard_bytes, threads);
    } else if (shard_bytes == SB_USUAL_SHARD_BYTES) {
        write_each_tensor(reply, folder, threads);
    } else {
        sb_quit(SB_EXIT_USAGE, "--shard-bytes is for safetensors; %s has a file per tensor",
                sb_parts_format(reply)->name);
    }
}
