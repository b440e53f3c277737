/* Numbers as PyTorch, NumPy, JAX, TensorFlow, Paddle, MindSpore and Python print them. */
#ifndef SB_API_FIND_PRINTED_H
#define SB_API_FIND_PRINTED_H

#include "api/find/clue.h"

/* A dtype that the clue has already is the caller's, and stays. */
bool sb_printed_read(const sb_context *context, const char *text, size_t size, sb_clue *clue,
                     sb_error *error);

#endif
