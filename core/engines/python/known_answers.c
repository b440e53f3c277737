#include "core/fill/selfcheck.h"

/* Its kernels are those of numpy-legacy. */
const sb_known_answer sb_known_answers_python[] = {{0}};
