#include "server/cli/check_file.h"

#include "api/formats/safetensors.h"
#include "api/input/arrays.h"
#include "server/cli/operand.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a pipe may hold beyond the request's bytes: the largest header that safetensors allows. */
#define MOST_HEADER_BYTES 100000000

typedef struct sb_dump_entry {
    const char *name, *dtype;
    sb_shape shape;
    uint64_t start, end;
} entry;

/* A regular file is mapped, so a large one takes no memory of its own. */
static void load(sb_dump *dump, uint64_t raw_size) {
    struct stat status;
    if (strcmp(dump->path, "-") != 0 && stat(dump->path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size > 0) {
        int fd = open(dump->path, O_RDONLY | O_CLOEXEC);
        dump->size = (size_t)status.st_size;
        void *mapping = fd < 0 ? MAP_FAILED : mmap(NULL, dump->size, PROT_READ, MAP_PRIVATE, fd, 0);
        dump->data = mapping == MAP_FAILED ? NULL : mapping;
    } else {
        uint64_t limit = 2 * raw_size + MOST_HEADER_BYTES;
        dump->data = sb_read_file(dump->path, limit, &dump->size);
        if (dump->data && dump->size > limit) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" is far longer than the request's %" PRIu64 " bytes",
                    dump->path, raw_size);
        }
    }
    if (!dump->data) {
        sb_quit(SB_EXIT_USAGE, "cannot read \"%s\": %s", dump->path, strerror(errno));
    }
}

static void skip_header(sb_dump *dump, size_t size) {
    dump->data += size;
    dump->size -= size;
}

static bool read_size(const sb_json *number, uint64_t *size) {
    *size = (uint64_t)sb_json_integer(number);
    return sb_json_is(number, SB_JSON_INTEGER) && sb_json_integer(number) >= 0;
}

static bool read_entry(const sb_json *fields, entry *out) {
    const sb_json *dims = sb_json_get(fields, "shape"), *ends = sb_json_get(fields, "data_offsets");
    out->dtype = sb_json_string(sb_json_get(fields, "dtype"));
    sb_error unused;
    return out->dtype && sb_json_is(dims, SB_JSON_ARRAY) &&
           sb_decode_shape(dims, "shape", &out->shape, &unused) &&
           read_size(sb_json_item(ends, 0), &out->start) &&
           read_size(sb_json_item(ends, 1), &out->end) && out->start <= out->end;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const entry *)a)->name, ((const entry *)b)->name);
}

static void read_safetensors(sb_dump *dump) {
    static sb_arena arena;
    uint64_t length;
    memcpy(&length, dump->data, sizeof length);
    skip_header(dump, sizeof length);
    if (length > dump->size) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" is cut short in its safetensors header", dump->path);
    }
    sb_arena *before = sb_arena_enter(&arena);
    sb_error error;
    const sb_json *header = sb_json_parse(&(sb_limits){.json_values = UINT64_MAX}, dump->data,
                                          length, "its safetensors header", &error);
    dump->entries =
        header ? sb_arena_take((sb_json_member_count(header) + 1) * sizeof(entry)) : NULL;
    if (!dump->entries) {
        sb_quit(SB_EXIT_USAGE, "\"%s\": %s", dump->path, header ? "out of memory" : error.detail);
    }
    skip_header(dump, length);
    for (size_t i = 0; i < sb_json_member_count(header); i++) {
        entry next = {.name = sb_json_key_at(header, i)};
        if (strcmp(next.name, SB_SAFETENSORS_METADATA) == 0) {
            continue;
        }
        if (!read_entry(sb_json_value_at(header, i), &next)) {
            sb_quit(SB_EXIT_USAGE,
                    "\"%.200s\" in \"%s\" lacks a valid dtype, shape or data_offsets", next.name,
                    dump->path);
        }
        if (next.end > dump->size) {
            sb_quit(SB_EXIT_USAGE, "\"%s\" is cut short before the end of \"%.200s\"", dump->path,
                    next.name);
        }
        dump->entries[dump->entry_count++] = next;
    }
    sb_arena_enter(before);
    qsort(dump->entries, dump->entry_count, sizeof(entry), by_name);
}

static bool has_at(const sb_dump *dump, size_t offset, const char *bytes, size_t size) {
    return dump->size >= offset + size && memcmp(dump->data + offset, bytes, size) == 0;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

/* These would be taken for raw bytes of the wrong size. */
static void refuse_other_formats(const sb_dump *dump) {
    const char *path = dump->path;
    const char *kind =
        has_at(dump, 0, "PK\3\4", 4) ? "a zip archive, such as a .pt or .npz file"
        : has_extension(path, "pb")  ? "an ONNX tensor"
        : has_extension(path, "json") || has_extension(path, "csv") || has_extension(path, "txt")
            ? "text"
            : NULL;
    if (kind) {
        sb_quit(SB_EXIT_USAGE, "\"%s\" is %s; save the tensors as safetensors, npy or raw bytes",
                path, kind);
    }
}

void sb_dump_open(const char *path, uint64_t raw_size, sb_dump *dump) {
    *dump = (sb_dump){.path = path};
    load(dump, raw_size);
    /* Raw elements can spell any header, so the right size decides, unless the name objects. */
    if (dump->size == raw_size && !has_extension(path, "npy") &&
        !has_extension(path, "safetensors")) {
        return;
    }
    if (has_at(dump, 0, "\x93NUMPY", 6)) {
        sb_error error;
        if (!sb_npy_read_header(dump->data, dump->size, &dump->npy, &error)) {
            sb_quit(SB_EXIT_USAGE, "\"%s\": %s", path, error.detail);
        }
        dump->kind = SB_DUMP_NPY;
        skip_header(dump, dump->npy.data_start);
    } else if (has_at(dump, 4, "\0\0\0\0{", 5)) {
        dump->kind = SB_DUMP_SAFETENSORS;
        read_safetensors(dump);
    } else {
        refuse_other_formats(dump);
    }
}

static bool check_dtype(bool agrees, const char *dumped, const sb_part *part, sb_error *mismatch) {
    sb_error unknown;
    const sb_dtype *known = agrees ? NULL : sb_dtype_find(dumped, NULL, &unknown);
    return agrees || sb_fail(mismatch, NULL, "the file has dtype %.40s, and the request gives %s",
                             known ? known->name : dumped, part->dtype->name);
}

static bool check_shape(const sb_shape *dumped, const sb_shape *wanted, sb_error *mismatch) {
    return (dumped->rank == wanted->rank &&
            memcmp(dumped->dims, wanted->dims, (size_t)wanted->rank * sizeof *wanted->dims) == 0) ||
           sb_fail(mismatch, NULL, "the file has shape %s, and the request gives %s",
                   sb_shape_text(dumped).text, sb_shape_text(wanted).text);
}

static bool check_size(uint64_t dumped, uint64_t wanted, const sb_part *part, sb_error *mismatch) {
    return dumped == wanted ||
           sb_fail(mismatch, NULL,
                   "the file has %" PRIu64 " bytes of elements, and %s %s takes %" PRIu64, dumped,
                   part->dtype->name, sb_shape_text(&part->shape).text, wanted);
}

/* NumPy saves a type of ml_dtypes as opaque bytes, and a 4-bit one with a byte per element. */
static bool find_in_npy(const sb_dump *dump, const sb_part *part, sb_dumped *found,
                        sb_error *mismatch) {
    const sb_dtype *dtype = part->dtype;
    const char *descr = dump->npy.descr, *code = descr + (strchr("<>|=", descr[0]) != NULL);
    bool is_opaque = code[0] == 'V' || strcmp(code, "f1") == 0;
    bool agrees = dtype->npy_descr ? strcmp(code, dtype->npy_descr) == 0
                                   : is_opaque && strtoull(code + 1, NULL, 10) == dtype->size;
    *found = (sb_dumped){dump->data, false, descr[0] == '>', dump->npy.fortran_order};
    return check_dtype(agrees, descr, part, mismatch) &&
           check_shape(&dump->npy.shape, &part->shape, mismatch) &&
           check_size(dump->size, sb_shape_count(&part->shape) * dtype->size, part, mismatch);
}

static bool find_in_safetensors(const sb_dump *dump, const sb_part *part, bool is_only_part,
                                sb_dumped *found, sb_error *mismatch) {
    const entry *named = is_only_part && dump->entry_count == 1
                             ? dump->entries
                             : bsearch(&(entry){.name = part->name}, dump->entries,
                                       dump->entry_count, sizeof(entry), by_name);
    if (!named) {
        return sb_fail(mismatch, NULL, "the file has no tensor of this name");
    }
    /* The format `indexed` has the same layout, and spells dtypes as seedbed does. */
    bool is_indexed = strcmp(named->dtype, part->dtype->name) == 0;
    const char *dtype = is_indexed ? named->dtype : part->dtype->safetensors_name;
    sb_shape shape = part->shape;
    /* safetensors has no 4-bit integers, so they stand in pairs as U8. */
    if (!is_indexed && sb_dtype_in(part->dtype, SB_NIBBLE_INTEGERS) && shape.rank) {
        dtype = "U8";
        shape.dims[shape.rank - 1] /= 2;
    }
    found->data += named->start;
    return check_dtype(dtype && strcmp(named->dtype, dtype) == 0, named->dtype, part, mismatch) &&
           check_shape(&named->shape, &shape, mismatch) &&
           check_size(named->end - named->start, part->size, part, mismatch);
}

bool sb_dump_find(const sb_dump *dump, const sb_part *part, bool is_only_part, sb_dumped *found,
                  sb_error *mismatch) {
    *found = (sb_dumped){.data = dump->data, .is_packed = part->dtype->bits < 8};
    switch (dump->kind) {
    case SB_DUMP_NPY:
        return find_in_npy(dump, part, found, mismatch);
    case SB_DUMP_SAFETENSORS:
        return find_in_safetensors(dump, part, is_only_part, found, mismatch);
    default:
        return check_size(dump->size, part->size, part, mismatch);
    }
}
