/* What a reader does beyond seedbed.h: going on from one draw to the next. */
#ifndef SB_READER_H
#define SB_READER_H

#include "core/plan/plan.h"

/* Works for a turn towards the end of the plan's draw, repeats and all. Returns true once it is
 * there. */
bool sb_reader_finish(sb_reader *reader);

/* Of a finished reader: the `resume` of the next draw, which `free` releases. NULL if memory runs
 * out. */
sb_checkpoint *sb_reader_checkpoint(const sb_reader *reader);

/* The same as the `offset` and `spare` of the next draw. */
bool sb_checkpoint_tell(const sb_checkpoint *checkpoint, sb_position *position, sb_error *error);

#endif
