/* The routes that describe the server, which the library does without. */
#ifndef SB_SERVER_DOCUMENTS_ROUTES_H
#define SB_SERVER_DOCUMENTS_ROUTES_H

#include "api/routes/routes.h"

sb_handler sb_route_ops, sb_route_engines, sb_route_page, sb_route_openapi;

#endif
