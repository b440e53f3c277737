/* Files that the assembler copies into the program. Each ends in a NUL. */
#ifndef SB_API_ROUTES_FILES_H
#define SB_API_ROUTES_FILES_H

extern const char sb_openapi_text[], sb_page_text[];

#endif
