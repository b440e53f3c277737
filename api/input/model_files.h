/* The JSON files of a model, which people send in place of a request. */
#ifndef SB_API_INPUT_MODEL_FILES_H
#define SB_API_INPUT_MODEL_FILES_H

#include "api/json/value.h"

/* For an object that has been refused: rewords `error` if it is such a file. Returns false. */
bool sb_fail_if_model_file(const sb_json *object, sb_error *error);

#endif
