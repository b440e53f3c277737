/* The bytes of the file that `check`, `find` or `sketch` reads. They last until the program ends.
 * Each function exits if it fails. */
#ifndef SB_TENSOR_FILE_H
#define SB_TENSOR_FILE_H

#include <stddef.h>
#include <stdint.h>

/* "-" is standard input. It may be endless, so a pipe has a limit. */
const char *sb_tensor_file_load(const char *path, uint64_t most_piped_bytes, size_t *size);

/* A verdict on a file that was written to meanwhile would be worth nothing. */
void sb_tensor_file_require_unchanged(void);

#endif
