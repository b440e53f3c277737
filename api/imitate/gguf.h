/* What is different for a model in a GGUF file: its roles, and its typed metadata. */
#ifndef SB_API_IMITATE_GGUF_H
#define SB_API_IMITATE_GGUF_H

#include "api/formats/gguf.h"
#include "api/imitate/roles.h"

extern const sb_role sb_gguf_roles[];
extern const size_t sb_gguf_role_count;

/* The model borrows the source's bytes. */
bool sb_model_add_gguf(sb_model *model, sb_gguf_source *source);

/* The request's members `format` and `metadata`. */
bool sb_write_gguf_members(const sb_model *model, sb_text *text);

#endif
