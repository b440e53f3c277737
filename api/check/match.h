/* All that `seedbed check` decides before it compares elements: how a file is read, and whether one
 * of its tensors is of the same kind as the request's. */
#ifndef SB_API_CHECK_MATCH_H
#define SB_API_CHECK_MATCH_H

#include "api/formats/stored.h"

/* `raw_size` is what a raw file would have. Of `name`, only the extension counts. */
bool sb_check_read(const sb_context *context, const char *name, const char *bytes, size_t size,
                   uint64_t raw_size, sb_stored_file *file, sb_error *error);

/* The file's tensor for `part`, or NULL. A file's only tensor needs no name, and for a request that
 * is no bundle it may have any. */
const sb_stored_tensor *sb_check_counterpart(const sb_stored_file *file, const sb_part *part,
                                             bool is_bundle);

/* Returns false, with the reason in `mismatch`, unless the two can be compared element by element,
 * and no bit of the file's is then left out. */
bool sb_check_kind(const sb_stored_tensor *stored, const sb_part *part, sb_error *mismatch);

#endif
