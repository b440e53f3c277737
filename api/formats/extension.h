/* What the end of a file's name promises of its content. Case does not count. */
#ifndef SB_API_FORMATS_EXTENSION_H
#define SB_API_FORMATS_EXTENSION_H

#include "api/formats/format.h"

/* With its dot. It is empty for raw. */
const char *sb_extension_of(const sb_format *format);

/* NULL if the name promises none of seedbed's formats. */
const sb_format *sb_format_promised_by(const char *path);

/* Some other kind of file that the name promises, such as "a PyTorch archive", or NULL. */
const char *sb_other_kind_promised_by(const char *path);

/* Whether whoever goes by the name can open a file of this format. */
bool sb_name_suits(const char *path, const sb_format *format);

#endif
