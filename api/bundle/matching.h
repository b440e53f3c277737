/* The first pass over a bundle's entries, which finds each one's name and rule. */
#ifndef SB_API_BUNDLE_MATCHING_H
#define SB_API_BUNDLE_MATCHING_H

#include "api/bundle/request.h"

bool sb_match_rules(const sb_context *context, sb_bundle *bundle, sb_error *error);

#endif
