/* A bundle request for a random checkpoint that is shaped like a real one. */
#ifndef SB_API_IMITATE_IMITATE_H
#define SB_API_IMITATE_IMITATE_H

#include "api/imitate/model.h"

/* The caller frees the text, even after an error. */
bool sb_imitate(sb_model *model, sb_text *request);

#endif
