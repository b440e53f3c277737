/* The ways in which an accepted request is probably not what its author meant. */
#ifndef SB_API_DOUBTS_H
#define SB_API_DOUBTS_H

#include "api/input/fields.h"
#include "api/warnings.h"
#include "core/plan/plan.h"

/* Those that hold for a single request and for a bundle's tensor alike. */
void sb_warn_of_request(const sb_decoded *decoded, const sb_plan *plan, sb_warnings *warnings);

/* For a request with a name, in a format that has no place for one. */
void sb_warn_of_unwritten_name(const sb_decoded *decoded, const sb_plan *plan,
                               sb_warnings *warnings);

#endif
