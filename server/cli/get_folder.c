#include "server/cli/get_folder.h"

#include "api/base/escape.h"
#include "api/body/shards.h"
#include "api/formats/extension.h"
#include "server/cli/get_body.h"
#include "server/cli/get_drafts.h"
#include "server/cli/get_output.h"
#include "server/cli/get_progress.h"
#include "server/cli/operand.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WHOLE_MODEL "model.safetensors"
#define INDEX WHOLE_MODEL ".index.json"

typedef struct {
    char text[NAME_MAX + 1];
} file_name;

/* If the folder has a file of this name, it goes when the new files come. */
static void make_way(const sb_folder *folder, const char *name) {
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    sb_require_written(snprintf(path, sizeof path, "%s%s", folder->path, name) < PATH_MAX, name);
    struct stat old, linked;
    if (lstat(path, &old) != 0) {
        sb_require_written(errno == ENOENT, path);
        return;
    }
    if (stat(path, &linked) == 0) {
        sb_refuse_if_input(path, &linked);
    }
    errno = EISDIR;
    sb_require_written(!S_ISDIR(old.st_mode), path);
    if (!folder->may_replace) {
        sb_quit(SB_EXIT_USAGE,
                "%s exists, and would be lost; choose another folder, or add --replace", path);
    }
    sb_require_written(S_ISLNK(old.st_mode) || access(path, W_OK) == 0, path);
    sb_drafts_displace(path);
}

static void write_file(sb_body *body, const sb_folder *folder, const char *name, sb_excerpt *file) {
    sb_output_open_in(folder->path, name);
    sb_output_write(file->header.data, file->header.size);
    sb_write_body(body, file->offset, file->size, folder->threads);
    sb_output_close();
    free(file->header.data);
}

/* Percent-encodes what could lead out of the folder, hide the file or upset a terminal. No two
 * names give one file. Raw files get no extension, as Triton's perf_analyzer wants. */
static file_name file_name_of(const char *tensor, const sb_format *format) {
    const char *extension = sb_extension_of(format);
    file_name name = {"%"};
    size_t length = !tensor[0];
    for (const char *at = tensor; *at;) {
        size_t plain =
            strchr("\\%", *at) || (*at == '.' && at == tensor) || sb_is_reserved_in_name(tensor, at)
                ? 0
                : sb_inert_length(at);
        if (length + (plain ? plain : 3) + strlen(extension) > NAME_MAX) {
            sb_quit(SB_EXIT_USAGE, "the name \"%.80s...\" is too long for a file's %d bytes",
                    tensor, NAME_MAX);
        }
        char *out = name.text + length;
        size_t room = sizeof name.text - length;
        length += (size_t)(plain ? snprintf(out, room, "%.*s", (int)plain, at)
                                 : snprintf(out, room, "%%%02X", (unsigned char)*at));
        at += SB_MAX(plain, 1);
    }
    snprintf(name.text + length, sizeof name.text - length, "%s", extension);
    return name;
}

static void write_each_tensor(sb_body *body, const sb_folder *folder) {
    const sb_format *format = body->format;
    for (size_t i = 0; i < body->part_count; i++) {
        make_way(folder, file_name_of(body->part(body, i).name, format).text);
    }
    sb_output_make_folder(folder->path);
    for (size_t i = 0; i < body->part_count; i++) {
        sb_excerpt file;
        sb_error error;
        if (!sb_part_file(body, i, &file, &error)) {
            sb_quit_refused(&error);
        }
        write_file(body, folder, file_name_of(body->part(body, i).name, format).text, &file);
    }
}

static file_name shard_name(size_t number, size_t count) {
    file_name name = {WHOLE_MODEL};
    if (count > 1) {
        snprintf(name.text, sizeof name.text, "model-%05zu-of-%05zu.safetensors", number, count);
    }
    return name;
}

static void write_index(sb_body *body, const sb_folder *folder, size_t shards) {
    sb_text index = {0};
    uint64_t total = 0;
    sb_text_add(&index, "{\n  \"weight_map\": {");
    for (size_t i = 0, end = 0, number = 0; i < body->part_count; i++) {
        if (i == end) {
            end = sb_shard_end(body, i, folder->shard_bytes);
            number++;
        }
        sb_part part = body->part(body, i);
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
    sb_output_open_in(folder->path, INDEX);
    sb_output_write(index.data, index.size);
    sb_output_close();
    free(index.data);
}

/* What follows `word` and five digits or more; or "" if `text` does not begin so. */
static const char *past_numbered(const char *text, const char *word) {
    size_t length = strlen(word);
    size_t digits = strncmp(text, word, length) == 0 ? strspn(text + length, "0123456789") : 0;
    return digits >= 5 ? text + length + digits : "";
}

static bool is_of_a_checkpoint(const char *name) {
    return strcmp(name, WHOLE_MODEL) == 0 || strcmp(name, INDEX) == 0 ||
           strcmp(past_numbered(past_numbered(name, "model-"), "-of-"), ".safetensors") == 0;
}

/* A loader would take an older model.safetensors in place of the new shards, or mix two sets. */
static void make_way_for_checkpoint(const sb_folder *folder) {
    DIR *listing = opendir(folder->path);
    if (!listing) {
        sb_require_written(errno == ENOENT, folder->path);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (is_of_a_checkpoint(entry->d_name)) {
            make_way(folder, entry->d_name);
        }
    }
    closedir(listing);
}

static void write_checkpoint(sb_body *body, const sb_folder *folder) {
    size_t parts = body->part_count, shards = !parts;
    for (size_t first = 0; first < parts; first = sb_shard_end(body, first, folder->shard_bytes)) {
        shards++;
    }
    make_way_for_checkpoint(folder);
    sb_output_make_folder(folder->path);
    for (size_t number = 1, first = 0; number <= shards; number++) {
        size_t end = parts ? sb_shard_end(body, first, folder->shard_bytes) : 0;
        sb_excerpt file;
        sb_error error;
        if (!sb_shard_file(body, first, end, &file, &error)) {
            sb_quit_refused(&error);
        }
        write_file(body, folder, shard_name(number, shards).text, &file);
        first = end;
    }
    if (shards > 1) {
        write_index(body, folder, shards);
    }
}

void sb_write_folder(sb_body *body, const sb_folder *folder) {
    if (!body) {
        sb_quit(SB_EXIT_USAGE, "a folder takes any format but json");
    }
    sb_progress_start(sb_body_size(body));
    if (body->format == &sb_format_safetensors) {
        write_checkpoint(body, folder);
    } else if (folder->shard_bytes == SB_USUAL_SHARD_BYTES) {
        write_each_tensor(body, folder);
    } else {
        sb_quit(SB_EXIT_USAGE, "--shard-bytes is for safetensors; %s has a file per tensor",
                body->format->name);
    }
    sb_drafts_commit_set();
}
