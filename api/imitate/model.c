#include "api/imitate/model.h"

#include "api/formats/safetensors.h"
#include "api/input/arrays.h"
#include "api/json/parse.h"
#include "core/base/shape.h"
#include "server/config/flags.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The safetensors format's own limit. */
#define MOST_HEADER_BYTES 100000000
#define LENGTH_BYTES 8
#define HEADER_OPENINGS "{ \t\r\n"

void sb_need_memory(bool got_it) {
    if (!got_it) {
        sb_quit(EXIT_FAILURE, "the model's description does not fit in memory");
    }
}

static sb_arena arena;

void *sb_or_quit(void *memory) {
    sb_need_memory(memory);
    return memory;
}

void sb_table_set(json_t *table, const char *key, json_t *value) {
    sb_need_memory(json_object_set_new_nocheck(table, key, value) == 0);
}

const char *sb_arena_text(const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = sb_or_quit(sb_arena_take(&arena, size));
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text;
}

static void refuse_other_formats(const char *path, const char *start) {
    static const char *const formats[][2] = {
        {"PK\3\4*", "a zip archive, such as torch.save writes; convert it to safetensors"},
        {"\x80[\2\3\4\5]*", "a pickle, such as torch.save wrote; convert it to safetensors"},
        {"\x89HDF*", "an HDF5 file; convert it to safetensors"},
        {"\x93NUMPY*", "a .npy file, which holds one array and no model"},
        {"GGUF*", "a GGUF file; give the model's safetensors"},
        {"version *", "a Git LFS pointer; fetch the file with git lfs pull"},
        /* Protobuf's field 1, the IR version, and then a text, the model's version or the graph. */
        {"\b[\3-\x1f][\x12\x1a\x22\x28\x32\x3a]*", "an ONNX model; give the model's safetensors"},
    };
    for (size_t i = 0; i < SB_COUNT_OF(formats); i++) {
        if (fnmatch(formats[i][0], start, 0) == 0) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" is %s", path, formats[i][1]);
        }
    }
    bool has_byte_order_mark = fnmatch("[\xef\xfe\xff][\xbb\xfe\xff]*", start, 0) == 0;
    if (!(*start && strchr("[" HEADER_OPENINGS, *start)) && !has_byte_order_mark) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" is neither a safetensors file nor its header or index as JSON", path);
    }
}

static size_t read_up_to(FILE *file, const char *path, char *bytes, size_t size) {
    size_t got = fread(bytes, 1, size, file);
    if (ferror(file)) {
        sb_quit(EXIT_FAILURE, "cannot read \"%s\": %s", path, strerror(errno));
    }
    return got;
}

static bool may_open_header(FILE *file) {
    int next = ungetc(getc(file), file);
    return next == EOF || (next && strchr(HEADER_OPENINGS, next));
}

/* A safetensors file begins with its header's length, whose high bytes are zeros. No JSON does. */
static size_t read_json_text(FILE *file, const char *path, char *text) {
    uint64_t length = 0;
    size_t size = read_up_to(file, path, text, LENGTH_BYTES);
    text[size] = '\0';
    memcpy(&length, text, size);
    if (size == LENGTH_BYTES && length <= MOST_HEADER_BYTES && may_open_header(file)) {
        size = read_up_to(file, path, text, length);
        if (size < length) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" ends inside its header, which needs its first %zu bytes",
                    path, (size_t)length + LENGTH_BYTES);
        }
        return size;
    }
    if (size > 0) {
        refuse_other_formats(path, text);
    }
    size += read_up_to(file, path, text + size, MOST_HEADER_BYTES + 1 - size);
    if (size > MOST_HEADER_BYTES) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" is neither safetensors nor JSON of at most %d bytes", path,
                MOST_HEADER_BYTES);
    }
    return size;
}

static const sb_json *read_json(const char *path, const char *expected) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    char *text = file ? malloc(MOST_HEADER_BYTES + 1) : NULL;
    if (!text) {
        sb_quit(EXIT_FAILURE, "cannot read \"%s\": %s", path, strerror(errno));
    }
    size_t size = read_json_text(file, path, text);
    fclose(file);
    sb_limits limits = {.json_values = UINT64_MAX};
    sb_error error;
    const sb_json *json =
        sb_json_parse(&(sb_context){&limits, &(sb_progress){0}, &arena}, text, size, "it", &error);
    free(text);
    if (!sb_json_is(json, SB_JSON_OBJECT)) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" is not %s: %s", path, expected,
                json ? "it is no JSON object" : error.detail);
    }
    return json;
}

static sb_model_tensor describe(const char *path, const char *name, const sb_json *entry) {
    const char *dtype = sb_json_string(sb_json_get(entry, "dtype"));
    const sb_json *dims = sb_json_get(entry, "shape");
    sb_model_tensor tensor = {.name = name};
    if (!dtype || !dims) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" is not a safetensors header: \"%.200s\" needs a dtype and a shape", path,
                name);
    }
    sb_error error;
    if (!sb_decode_shape(dims, "shape", &tensor.shape, &arena, &error) ||
        !sb_shape_check(&tensor.shape, "shape", &error) ||
        !(sb_shape_is_known(&tensor.shape) ||
          sb_fail_value(&error, "shape", "a list of sizes from 0 up", dims))) {
        sb_quit(SB_EXIT_USAGE, "\"%.200s\" in \"%s\": %s", name, path, error.detail);
    }
    tensor.dtype = sb_dtype_find(dtype, "dtype", &error);
    if (!tensor.dtype) {
        sb_quit(SB_EXIT_USAGE, "\"%.200s\" in \"%s\" is %.40s, which seedbed cannot make", name,
                path, dtype);
    }
    return tensor;
}

/* Where shards disagree, the first counts. */
static void add_metadata(sb_model *model, const char *path, const sb_json *metadata) {
    bool valid = sb_json_is(metadata, SB_JSON_NULL) || sb_json_is(metadata, SB_JSON_OBJECT);
    for (size_t i = 0; valid && i < sb_json_member_count(metadata); i++) {
        const char *key = sb_json_key_at(metadata, i);
        const char *value = sb_json_string(sb_json_value_at(metadata, i));
        valid = value != NULL;
        if (valid && !json_object_get(model->metadata, key)) {
            sb_table_set(model->metadata, key, json_string_nocheck(value));
        }
    }
    if (!valid) {
        sb_quit(SB_EXIT_USAGE, "%s in \"%s\" must be an object of strings", SB_SAFETENSORS_METADATA,
                path);
    }
}

static const sb_model_tensor *find_tensor(const sb_model *model, const char *name) {
    const json_t *place = json_object_get(model->places, name);
    return place ? &model->tensors[json_integer_value(place)] : NULL;
}

static void add_tensor(sb_model *model, const char *path, const sb_model_tensor *tensor) {
    const sb_model_tensor *earlier = find_tensor(model, tensor->name);
    if (earlier) {
        sb_shape shape = tensor->shape;
        if (earlier->dtype != tensor->dtype || !sb_shape_unify(&shape, &earlier->shape)) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" and an earlier shard disagree on \"%.200s\"", path,
                    tensor->name);
        }
        return;
    }
    if (model->count == model->capacity) {
        model->capacity = 2 * model->capacity + 1;
        model->tensors = sb_or_quit(reallocarray(model->tensors, model->capacity, sizeof *tensor));
    }
    sb_table_set(model->places, tensor->name, json_integer((json_int_t)model->count));
    model->tensors[model->count++] = *tensor;
}

static void add_header(sb_model *model, const char *path, const sb_json *header) {
    for (size_t i = 0; i < sb_json_member_count(header); i++) {
        const char *name = sb_json_key_at(header, i);
        if (strcmp(name, SB_SAFETENSORS_METADATA) == 0) {
            add_metadata(model, path, sb_json_value_at(header, i));
        } else {
            sb_model_tensor tensor = describe(path, name, sb_json_value_at(header, i));
            add_tensor(model, path, &tensor);
        }
    }
}

static void add_shard(sb_model *model, const char *path) {
    if (access(path, R_OK) != 0) {
        sb_quit(EXIT_FAILURE,
                "cannot read the shard \"%s\": %s. An index holds no shapes, so each shard is "
                "needed, as far as its header",
                path, strerror(errno));
    }
    add_header(model, path, read_json(path, "a safetensors file"));
}

static void add_shards(sb_model *model, const char *index_path, const sb_json *weight_map) {
    const char *folder = dirname((char *)sb_arena_text("%s", index_path));
    for (size_t i = 0; i < sb_json_member_count(weight_map); i++) {
        const char *name = sb_json_key_at(weight_map, i);
        const char *file = sb_json_string(sb_json_value_at(weight_map, i));
        if (!file) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" names no file for \"%.200s\"", index_path, name);
        }
        if (!json_object_get(model->shards, file)) {
            sb_table_set(model->shards, file, json_null());
            add_shard(model, sb_arena_text("%s/%s", folder, file));
        }
        if (!find_tensor(model, name)) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" puts \"%.200s\" in \"%s\", which lacks it", index_path,
                    name, file);
        }
    }
}

/* These members mark the configs of transformers, timm and diffusers. */
static bool is_config(const sb_json *json) {
    return sb_json_string(sb_json_get(json, "model_type")) ||
           sb_json_string(sb_json_get(json, "architecture")) ||
           sb_json_string(sb_json_get(json, "_class_name"));
}

static void add_file(sb_model *model, const char *path) {
    const sb_json *json = read_json(path, "a safetensors file, header or index");
    const sb_json *weight_map = sb_json_get(json, "weight_map");
    if (sb_json_is(weight_map, SB_JSON_OBJECT)) {
        add_shards(model, path, weight_map);
    } else if (is_config(json)) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" is a model's config, which lists no tensors; give the .safetensors file, "
                "its index or their folder",
                path);
    } else {
        add_header(model, path, json);
    }
}

/* The first of these that anything matches is the folder's model, as transformers would choose. */
static const char *const model_files[] = {
    "model.safetensors",
    "model.safetensors.index.json",
    "*.safetensors.index.json",
    "*.safetensors",
};
#define SHARD_FILES "*-[0-9]*-of-[0-9]*.safetensors"

/* Shards that have lost their index make one model, if none is missing. */
static bool is_one_model(const char *const *files, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool is_shard = fnmatch(SHARD_FILES, files[i], 0) == 0;
        if (count != (is_shard ? strtoull(strrchr(files[i], '-') + 1, NULL, 10) : 1)) {
            return false;
        }
    }
    return true;
}

static const char **find_model_files(const char *folder, size_t *found) {
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        sb_quit(EXIT_FAILURE, "cannot read \"%s\": %s", folder, strerror(errno));
    }
    const char **files = sb_or_quit(sb_arena_take(&arena, (size_t)count * sizeof *files));
    *found = 0;
    for (size_t kind = 0; kind < SB_COUNT_OF(model_files) && !*found; kind++) {
        for (int i = 0; i < count; i++) {
            if (fnmatch(model_files[kind], entries[i]->d_name, FNM_PERIOD) == 0) {
                files[(*found)++] = sb_arena_text("%s", entries[i]->d_name);
            }
        }
    }
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free(entries);
    return files;
}

static void add_folder(sb_model *model, const char *folder) {
    size_t count;
    const char **files = find_model_files(folder, &count);
    if (count == 0) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" holds no .safetensors file or index", folder);
    }
    if (!is_one_model(files, count)) {
        sb_quit(SB_EXIT_USAGE,
                "\"%s\" holds several models, or only some shards of one; name a file, such as "
                "\"%s/%s\"",
                folder, folder, files[0]);
    }
    for (size_t i = 0; i < count; i++) {
        add_file(model, sb_arena_text("%s/%s", folder, files[i]));
    }
}

sb_model sb_model_read(const char *path) {
    sb_model model = {.metadata = json_object(), .places = json_object(), .shards = json_object()};
    struct stat status;
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        model.folder = path;
        add_folder(&model, path);
    } else {
        model.folder = strcmp(path, "-") == 0 ? NULL : dirname((char *)sb_arena_text("%s", path));
        add_file(&model, path);
    }
    if (model.count == 0) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" lists no tensors", path);
    }
    return model;
}

const sb_json *sb_model_config(const sb_model *model) {
    const char *path = model->folder ? sb_arena_text("%s/config.json", model->folder) : NULL;
    return path && access(path, F_OK) == 0 ? read_json(path, "a model's config") : NULL;
}

void sb_refuse_tensor(const sb_model_tensor *tensor, const char *cause) {
    sb_quit(SB_EXIT_USAGE, "cannot imitate \"%.200s\" (%s): it %s", tensor->name,
            tensor->dtype->name, cause);
}

void sb_model_free(sb_model *model) {
    json_decref(model->metadata);
    json_decref(model->places);
    json_decref(model->shards);
    free(model->tensors);
}

const sb_model_tensor *sb_model_sibling(const sb_model *model, const sb_model_tensor *tensor,
                                        const char *leaf) {
    const char *dot = strrchr(tensor->name, '.');
    int module = dot ? (int)(dot + 1 - tensor->name) : 0;
    return find_tensor(model, sb_arena_text("%.*s%s", module, tensor->name, leaf));
}
