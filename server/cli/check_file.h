/* The file that `seedbed check` compares: raw bytes, npy or safetensors, told apart by content. */
#ifndef SB_CHECK_FILE_H
#define SB_CHECK_FILE_H

#include "api/input/json.h"
#include "api/input/npy.h"
#include "api/parts.h"
#include "core/shape.h"

typedef struct {
    const char *path;
    enum { SB_DUMP_RAW, SB_DUMP_NPY, SB_DUMP_SAFETENSORS } kind;
    const char *data; /* what follows the header */
    size_t size;
    sb_npy_header npy;
    struct sb_dump_entry *entries; /* of safetensors, in the order of their names */
    size_t entry_count;
} sb_dump;

/* One tensor's elements in the file. */
typedef struct {
    const char *data;
    bool is_packed;  /* two 4-bit elements share a byte */
    bool is_swapped; /* big-endian */
    bool is_fortran;
} sb_dumped;

/* `raw_size` is what a raw file would have. The dump lasts until the program ends. Exits if the
 * file cannot be read, or is damaged. */
void sb_dump_open(const char *path, uint64_t raw_size, sb_dump *dump);

/* Returns false, with the reason in `mismatch`, if the file lacks the part or has it in another
 * dtype or shape. The request's only tensor may go by any name in a file that has only one. */
bool sb_dump_find(const sb_dump *dump, const sb_part *part, bool is_only_part, sb_dumped *found,
                  sb_error *mismatch);

#endif
