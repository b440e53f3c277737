#include "server/cli/get_folder.h"

#include "api/base/escape.h"
#include "api/body/shards.h"
#include "api/formats/extension.h"
#include "server/cli/bar.h"
#include "server/cli/get_body.h"
#include "server/cli/get_drafts.h"
#include "server/cli/get_output.h"
#include "server/cli/operand.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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
 * names give one file. */
static file_name encoded(const char *text, const char *extension) {
    file_name name = {"%"};
    size_t length = !text[0];
    for (const char *at = text; *at;) {
        size_t plain =
            strchr("\\%", *at) || (*at == '.' && at == text) || sb_is_reserved_in_name(text, at)
                ? 0
                : sb_inert_length(at);
        if (length + (plain ? plain : 3) + strlen(extension) > NAME_MAX) {
            sb_quit(SB_EXIT_USAGE, "the name \"%.80s...\" is too long for a file's %d bytes", text,
                    NAME_MAX);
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

static file_name named(const char *format, ...) SB_PRINTF(1);
static file_name named(const char *format, ...) {
    char text[NAME_MAX + 2]; /* so that one which is cut short is too long as well */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return encoded(text, "");
}

/* What follows `word`; or "" if `text` does not begin so. */
static const char *past(const char *text, const char *word) {
    return sb_starts_with(text, word) ? text + strlen(word) : "";
}

/* The same for `word` and five digits or more. */
static const char *past_numbered(const char *text, const char *word) {
    const char *number = past(text, word);
    size_t digits = strspn(number, "0123456789");
    return digits >= 5 ? number + digits : "";
}

static const char *past_shard_numbers(const char *text) {
    return past_numbered(past_numbered(text, "-"), "-of-");
}

/* For the files of an older set, which a loader would prefer to the new ones, or mix with them. */
static void make_way_for_set(const sb_body *body, const sb_folder *folder,
                             bool is_of_set(const sb_body *body, const char *name)) {
    DIR *listing = opendir(folder->path);
    if (!listing) {
        sb_require_written(errno == ENOENT, folder->path);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (is_of_set(body, entry->d_name)) {
            make_way(folder, entry->d_name);
        }
    }
    closedir(listing);
}

/* Raw files get no extension, as Triton's perf_analyzer wants. */
static file_name tensor_file(const sb_body *body, size_t index) {
    const char *extension = sb_extension_of(body->format), *numbered = body->files.numbered;
    return numbered ? named("%s%zu%s", numbered, body->listed_at(body, index), extension)
                    : encoded(body->part(body, index).name, extension);
}

static bool is_numbered(const sb_body *body, const char *name) {
    const char *number = past(name, named("%s", body->files.numbered).text);
    size_t digits = strspn(number, "0123456789");
    return digits && strcmp(number + digits, sb_extension_of(body->format)) == 0;
}

static void write_each_tensor(sb_body *body, const sb_folder *folder) {
    if (body->files.numbered) {
        make_way_for_set(body, folder, is_numbered);
    }
    for (size_t i = 0; i < body->part_count; i++) {
        file_name name = tensor_file(body, i); /* which may be too long */
        if (!body->files.numbered) {
            make_way(folder, name.text);
        }
    }
    sb_output_make_folder(folder->path);
    for (size_t i = 0; i < body->part_count; i++) {
        sb_excerpt file;
        sb_error error;
        if (!sb_part_file(body, i, &file, &error)) {
            sb_quit_refused(&error);
        }
        write_file(body, folder, tensor_file(body, i).text, &file);
    }
}

/* The stem, `before`, the variant with its dot, and `after`. */
static file_name checkpoint_file(const sb_body *body, const char *before, const char *after) {
    const char *stem = body->files.stem, *variant = body->files.variant;
    return named("%s%s%s%s%s", stem ? stem : "model", before, variant ? "." : "",
                 variant ? variant : "", after);
}

static file_name shard_name(const sb_body *body, size_t number, size_t count) {
    return checkpoint_file(body, "",
                           count > 1 ? named("-%05zu-of-%05zu.safetensors", number, count).text
                                     : ".safetensors");
}

static file_name index_name(const sb_body *body) {
    return checkpoint_file(body, ".safetensors.index", ".json");
}

/* Older diffusers put the variant after a shard's numbers, and before "index". Its loader still
 * takes those files. A checkpoint of another stem or variant is left alone. */
static bool is_of_checkpoint(const sb_body *body, const char *name) {
    file_name stem = named("%s", body->files.stem ? body->files.stem : "model");
    file_name whole = shard_name(body, 1, 1);
    const char *end = past_shard_numbers(past(name, checkpoint_file(body, "", "").text));
    const char *older_end = past_shard_numbers(past(name, stem.text));
    return strcmp(name, whole.text) == 0 || strcmp(name, index_name(body).text) == 0 ||
           strcmp(name, checkpoint_file(body, ".safetensors", ".index.json").text) == 0 ||
           strcmp(end, ".safetensors") == 0 ||
           strcmp(older_end, whole.text + strlen(stem.text)) == 0;
}

static size_t shard_end(const sb_body *body, const sb_folder *folder, size_t first, size_t number) {
    size_t asked = SB_MIN(body->files.shards, body->part_count);
    return asked && !folder->gives_shard_bytes ? sb_even_shard_end(body, first, asked - number + 1)
                                               : sb_shard_end(body, first, folder->shard_bytes);
}

static void write_index(sb_body *body, const sb_folder *folder, size_t shards) {
    sb_text index = {0};
    uint64_t total = 0;
    sb_text_add(&index, "{\n  \"weight_map\": {");
    for (size_t i = 0, end = 0, number = 0; i < body->part_count; i++) {
        if (i == end) {
            end = shard_end(body, folder, i, ++number);
        }
        sb_part part = body->part(body, i);
        total += part.size;
        sb_text_add(&index, i ? ",\n    " : "\n    ");
        sb_text_add_json_string(&index, part.name);
        sb_text_add(&index, ": ");
        sb_text_add_json_string(&index, shard_name(body, number, shards).text);
    }
    sb_text_add(&index, "\n  },\n  \"metadata\": {\"total_size\": ");
    sb_text_add_integer(&index, total);
    sb_text_add(&index, "}\n}\n");
    if (index.failed) {
        sb_quit(EXIT_FAILURE, "the index does not fit in memory");
    }
    sb_output_open_in(folder->path, index_name(body).text);
    sb_output_write(index.data, index.size);
    sb_output_close();
    free(index.data);
}

static void write_checkpoint(sb_body *body, const sb_folder *folder) {
    size_t parts = body->part_count, shards = !parts;
    for (size_t first = 0; first < parts;) {
        first = shard_end(body, folder, first, ++shards);
    }
    make_way_for_set(body, folder, is_of_checkpoint);
    sb_output_make_folder(folder->path);
    for (size_t number = 1, first = 0; number <= shards; number++) {
        size_t end = parts ? shard_end(body, folder, first, number) : 0;
        sb_excerpt file;
        sb_error error;
        if (!sb_shard_file(body, first, end, &file, &error)) {
            sb_quit_refused(&error);
        }
        write_file(body, folder, shard_name(body, number, shards).text, &file);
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
    sb_bar_start(sb_body_size(body));
    if (body->format == &sb_format_safetensors) {
        write_checkpoint(body, folder);
    } else if (!folder->gives_shard_bytes) {
        write_each_tensor(body, folder);
    } else {
        sb_quit(SB_EXIT_USAGE, "--shard-bytes is for safetensors; %s has a file per tensor",
                body->format->name);
    }
    sb_drafts_commit_set();
}
