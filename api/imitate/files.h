/* The names of a model's files, so that its imitation can bear them. */
#ifndef SB_API_IMITATE_FILES_H
#define SB_API_IMITATE_FILES_H

#include "api/imitate/model.h"

/* The request's member `files`, if the model's `file_name` is that of weights or of an index. */
void sb_write_files_member(const sb_model *model, sb_text *text);

#endif
