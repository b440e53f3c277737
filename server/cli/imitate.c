/* `seedbed imitate`: finds a model's files, and reads them as far as their headers. */
#include "api/imitate/imitate.h"
#include "api/bundle/glob.h"
#include "api/formats/safetensors.h"
#include "api/imitate/gguf.h"
#include "api/imitate/packed.h"
#include "api/json/file_kind.h"
#include "api/json/parse.h"
#include "server/cli/commands.h"
#include "server/cli/operand.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_BYTES (SB_SAFETENSORS_LENGTH_BYTES + SB_SAFETENSORS_MOST_HEADER_BYTES)

static bool copies_vocabulary;

static const sb_flag flags[] = {
    {"copy-vocabulary", SB_FLAG_SWITCH, &copies_vocabulary,
     .help = "keep a GGUF's own tokens, and not only their number"},
    {0},
};

static const sb_usage usage = {
    .synopsis = "imitate MODEL [--copy-vocabulary]",
    .about =
        "Prints a bundle request with the model's names, shapes and dtypes, and rules under\n"
        "which it runs. MODEL is a .safetensors file, its header as JSON, an index of shards,\n"
        "a folder, a .gguf file, or - (standard input). Of the weights, only headers are read.\n\n"
        "  seedbed imitate real/model.safetensors > model.json\n"
        "  seedbed get @model.json -o model.safetensors\n",
    .tables = {flags},
    .most_operands = 1,
};

static _Noreturn void quit_refused(const sb_model *model, const char *path) {
    sb_quit(model->error->status == SB_NO_MEMORY ? EXIT_FAILURE : SB_EXIT_USAGE, "\"%s\": %s", path,
            model->error->detail);
}

static const char *path_in(const sb_model *model, const char *folder, const char *name) {
    const char *path = sb_model_text(model, "%s/%s", folder, name);
    if (!sb_model_go_on(model, 0)) {
        quit_refused(model, folder);
    }
    return path;
}

static const char *folder_of(const sb_model *model, const char *path) {
    return dirname((char *)sb_model_text(model, "%s", path));
}

static void read_more(sb_gguf_source *source, uint64_t wanted) {
    if (wanted <= MOST_BYTES) {
        source->size += fread((char *)source->bytes + source->size, 1,
                              (size_t)wanted - source->size, source->state);
    }
}

/* Returns false if the bytes do not begin a GGUF file. */
static bool add_gguf(sb_model *model, const char *path, FILE *file, const char *bytes,
                     size_t size) {
    if (!bytes || sb_sniff(bytes, size) != SB_FILE_GGUF) {
        return false;
    }
    if (!sb_model_add_gguf(model, &(sb_gguf_source){bytes, size, read_more, file})) {
        quit_refused(model, path);
    }
    static const char *volatile borrowed; /* so that a leak checker sees it held */
    borrowed = bytes;
    fclose(file);
    return borrowed != NULL;
}

/* A file is read no further than its header, since it may be a pipe. If it is the model's only one,
 * it may be a GGUF: that is added to the model, and gives NULL. */
static const sb_json *read_json(sb_model *model, const char *path) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    char *bytes = file ? malloc(MOST_BYTES + 1) : NULL;
    size_t size = bytes ? fread(bytes, 1, SB_SNIFF_BYTES, file) : 0;
    if (!model->tensors.count && add_gguf(model, path, file, bytes, size)) {
        return NULL;
    }
    if (size == SB_SNIFF_BYTES) {
        sb_file_kind kind = sb_sniff(bytes, size);
        uint64_t length;
        memcpy(&length, bytes, sizeof length);
        uint64_t end = kind == SB_FILE_SAFETENSORS ? SB_SAFETENSORS_LENGTH_BYTES + length
                       : kind                      ? size
                                                   : UINT64_MAX;
        size += fread(bytes + size, 1, SB_MIN(SB_MAX(end, size), MOST_BYTES + 1) - size, file);
    }
    if (!bytes || ferror(file)) {
        sb_quit(EXIT_FAILURE, "cannot read \"%s\": %s", path, strerror(errno));
    }
    fclose(file);
    if (size > MOST_BYTES) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" is neither a safetensors file nor JSON, with a header of at most %d bytes",
                path, SB_SAFETENSORS_MOST_HEADER_BYTES);
    }
    const sb_json *json = sb_model_parse(model, bytes, size);
    free(bytes);
    if (!json) {
        quit_refused(model, path);
    }
    return json;
}

static void add_header(sb_model *model, const char *path, const sb_json *header) {
    if (!sb_model_add_header(model, header)) {
        quit_refused(model, path);
    }
}

static void add_shard(sb_model *model, const char *path) {
    if (access(path, R_OK) != 0) {
        sb_quit(EXIT_FAILURE,
                "cannot read the shard \"%s\": %s. An index holds no shapes, so each shard is "
                "needed, as far as its header",
                path, strerror(errno));
    }
    add_header(model, path, read_json(model, path));
}

static void add_shards(sb_model *model, const char *index_path, const sb_json *weight_map) {
    const char *folder = folder_of(model, index_path);
    sb_table shards = {0};
    for (size_t i = 0; i < sb_json_member_count(weight_map); i++) {
        const char *name = sb_json_key_at(weight_map, i);
        const char *file = sb_json_string(sb_json_value_at(weight_map, i));
        if (!file) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" names no file for \"%.200s\"", index_path, name);
        }
        if (!sb_table_find(&shards, file)) {
            sb_table_add(&shards, file, NULL, model->context->arena);
            add_shard(model, path_in(model, folder, file));
        }
        if (!sb_table_find(&model->tensors, name)) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" puts \"%.200s\" in \"%s\", which lacks it", index_path,
                    name, file);
        }
    }
}

static void add_file(sb_model *model, const char *path) {
    const sb_json *json = read_json(model, path), *weight_map = sb_json_get(json, "weight_map");
    const char *slash = strrchr(path, '/');
    model->file_name = slash ? slash + 1 : path;
    if (sb_json_is(weight_map, SB_JSON_OBJECT)) {
        add_shards(model, path, weight_map);
    } else if (json) {
        add_header(model, path, json);
    }
}

/* The first of these that anything matches is the folder's model, as its loader would choose. */
static const char *const model_files[] = {
    "model.safetensors",
    "model.safetensors.index.json",
    "*.safetensors.index.json",
    "diffusion_pytorch_model.safetensors",
    "adapter_model.safetensors",
    "*.safetensors.index.*.json",
    "*.safetensors",
};
#define SHARD_FILES "*-[0-9]*-of-[0-9]*.safetensors"

static bool is_named_like(const sb_model *model, const char *name, const char *pattern) {
    const sb_glob *glob = sb_glob_read(pattern, model->context->arena, model->error);
    bool matches;
    if (!glob || !sb_glob_match(glob, name, &matches, &(uint64_t){0}, model->context->progress,
                                model->error)) {
        quit_refused(model, name);
    }
    return matches && name[0] != '.';
}

/* Shards that have lost their index make one model, if none is missing. */
static bool is_one_model(const sb_model *model, const char *const *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_shard = is_named_like(model, files[i], SHARD_FILES);
        if (count != (is_shard ? strtoull(strrchr(files[i], '-') + 1, NULL, 10) : 1)) {
            return false;
        }
    }
    return true;
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* They are sorted, and the caller frees the list. */
static const char **find_model_files(const sb_model *model, const char *folder, size_t *found) {
    DIR *listing = opendir(folder);
    if (!listing) {
        sb_quit(EXIT_FAILURE, "cannot read \"%s\": %s", folder, strerror(errno));
    }
    sb_text list = {0};
    for (size_t kind = 0; kind < SB_COUNT_OF(model_files) && !list.size; kind++) {
        rewinddir(listing);
        for (const struct dirent *entry; (entry = readdir(listing));) {
            if (is_named_like(model, entry->d_name, model_files[kind])) {
                const char *name = sb_model_text(model, "%s", entry->d_name);
                sb_text_add_bytes(&list, &name, sizeof name);
            }
        }
    }
    closedir(listing);
    if (list.failed) {
        sb_quit(EXIT_FAILURE, "the names in \"%s\" do not fit in memory", folder);
    }
    if (!list.size) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" holds no .safetensors file or index; name a GGUF or ONNX file itself, or "
                "the folder of one of a pipeline's parts",
                folder);
    }
    const char **files = (const char **)(void *)list.data;
    *found = list.size / sizeof *files;
    qsort(files, *found, sizeof *files, by_name);
    return files;
}

static void add_folder(sb_model *model, const char *folder) {
    size_t count;
    const char **files = find_model_files(model, folder, &count);
    if (!is_one_model(model, files, count)) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" holds several models, or only some shards of one; name a file, such as "
                "\"%s/%s\"",
                folder, folder, files[0]);
    }
    for (size_t i = 0; i < count; i++) {
        add_file(model, path_in(model, folder, files[i]));
    }
    free(files);
}

int sb_imitate_main(int argc, char **argv) {
    if (sb_flags_parse(&usage, argc, argv) == 0) {
        sb_quit(SB_EXIT_USAGE, "imitate needs a model, such as model.safetensors or its folder; "
                               "see seedbed imitate --help");
    }
    static sb_arena arena;
    sb_error error = {0};
    sb_model model = {&(sb_context){&sb_any_json, &(sb_progress){0}, &arena}, .error = &error};
    sb_straighten_path(argv[1]);
    model.copies_vocabulary = copies_vocabulary;
    const char *path = argv[1];
    struct stat status;
    bool is_piped = strcmp(path, "-") == 0;
    bool is_folder = !is_piped && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    (is_folder ? add_folder : add_file)(&model, path);
    if (!is_piped && sb_first_packed(&model)) {
        const char *config =
            path_in(&model, is_folder ? path : folder_of(&model, path), "config.json");
        model.config = access(config, F_OK) == 0 ? read_json(&model, config) : NULL;
    }
    static sb_text text;
    if (!sb_imitate(&model, &text)) {
        sb_quit_refused(&error);
    }
    if (fwrite(text.data, 1, text.size, stdout) < text.size || fflush(stdout) != 0) {
        sb_quit(EXIT_FAILURE, "cannot write the request: %s", strerror(errno));
    }
    free(text.data);
    sb_arena_free(&arena);
    return EXIT_SUCCESS;
}
