/* The bytes of the file that `seedbed check` compares. They last until the program ends. Each
 * function exits if it fails. */
#ifndef SB_CHECK_FILE_H
#define SB_CHECK_FILE_H

#include <stddef.h>
#include <stdint.h>

/* "-" is standard input. `raw_size` is what a raw file would have. */
const char *sb_check_file_load(const char *path, uint64_t raw_size, size_t *size);

/* A verdict on a file that was written to meanwhile would be worth nothing. */
void sb_check_file_require_unchanged(void);

#endif
