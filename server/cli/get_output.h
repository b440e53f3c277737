/* Where `seedbed get` writes. A regular file is written under another name and then renamed, so a
 * failure or a signal leaves whatever was there. Each function exits if it fails. */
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

/* Gives every file that was written its name. */
void sb_output_finish(void);

#endif
