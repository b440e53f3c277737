/* / and /openapi.json: files that the assembler copies in. api/files.mk lists them for make. */
#include "api/routes/routes.h"

#include <string.h>

#define FILE_BYTES(path) ".incbin \"" path "\"\n"
#define TEXT(text) ".ascii \"" text "\"\n"
#define EMBED(name, parts)                                                                         \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" parts        \
            ".byte 0\n.popsection");                                                               \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses): a declarator */

EMBED(sb_openapi_text, FILE_BYTES("api/openapi.json"));

/* One document, because a browser could not fetch its parts from a server that demands a token. */
/* clang-format off */
EMBED(sb_page_text,
      TEXT("<!doctype html><html lang=en><meta charset=utf-8><style>")
      FILE_BYTES("api/page/page.css")
      TEXT("</style>")
      FILE_BYTES("api/page/page.html")
      TEXT("<script type=module>")
      FILE_BYTES("api/page/tensor.js")
      FILE_BYTES("api/page/snippets.js")
      FILE_BYTES("api/page/plots.js")
      FILE_BYTES("api/page/form.js")
      FILE_BYTES("api/page/main.js")
      TEXT("</script></html>"));
/* clang-format on */

static void reply_with(sb_reply *reply, const char *content_type, const char *text) {
    reply->text = text;
    reply->size = strlen(text);
    sb_reply_fixed_header(reply, "Content-Type", content_type);
}

void sb_reply_page(sb_reply *reply, unsigned status) {
    sb_reply_init(reply);
    reply->status = status;
    reply_with(reply, "text/html; charset=utf-8", sb_page_text);
    /* Trusted types make the browser refuse any string that a script would turn into markup. */
    sb_reply_fixed_header(reply, "Content-Security-Policy",
                          "default-src 'none'; script-src 'unsafe-inline'; style-src "
                          "'unsafe-inline'; img-src data:; connect-src 'self'; base-uri 'none'; "
                          "form-action 'none'; frame-ancestors 'self'; "
                          "require-trusted-types-for 'script'");
}

bool sb_route_page(const sb_limits *limits, const sb_call *call, sb_reply *reply, sb_error *error) {
    (void)limits, (void)call, (void)error;
    sb_reply_page(reply, 200);
    return true;
}

bool sb_route_openapi(const sb_limits *limits, const sb_call *call, sb_reply *reply,
                      sb_error *error) {
    (void)limits, (void)call, (void)error;
    reply_with(reply, "application/json", sb_openapi_text);
    return true;
}
