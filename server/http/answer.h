/* From a request that has been read to a reply whose status is final. What takes microseconds is
 * done on the loop; the rest is done in the pool, a turn per job. */
#ifndef SB_ANSWER_H
#define SB_ANSWER_H

#include "server/http/exchange.h"

/* Leaves the exchange SB_ANSWERED, or SB_ANSWERING until a job resumes its connection. */
void sb_answer_start(sb_exchange *exchange);

#endif
