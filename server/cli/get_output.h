/* Where `seedbed get` writes. A regular file is written as a draft (get_drafts.h), which the caller
 * commits. Each function exits if it fails. */
#ifndef SB_GET_OUTPUT_H
#define SB_GET_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

/* NULL and "-" are standard output. A terminal is refused if the bytes are `binary`. */
void sb_output_open(const char *path, bool binary);

/* `folder` ends in a slash. A file in it replaces a link of that name, and does not follow it. */
void sb_output_make_folder(const char *folder);
void sb_output_open_in(const char *folder, const char *name);

void sb_output_write(const char *bytes, size_t size);
void sb_output_close(void);

#endif
