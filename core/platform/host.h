/* The rest of api/ parses and prints as if it owned the process. Inside another program, each call
 * therefore leaves that program's locale and floating-point mode, on its own thread only. */
#ifndef SB_PLATFORM_HOST_H
#define SB_PLATFORM_HOST_H

#include "core/platform/fp_mode.h"

#include <locale.h>

typedef struct {
    locale_t locale;
    femode_t fp_mode;
} sb_host_state;

locale_t sb_plain_locale(void);

sb_host_state sb_host_leave(void);
void sb_host_return(const sb_host_state *host);

#endif
