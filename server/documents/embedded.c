/* The embedded files, which server/embedded.mk lists for make, and the page at /. */
#include "server/documents/embedded.h"

#include "server/documents/routes.h"

#include <string.h>

#define FILE_BYTES(path) ".incbin \"" path "\"\n"
#define TEXT(text) ".ascii \"" text "\"\n"
#define EMBED(name, parts)                                                                         \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" parts        \
            ".byte 0\n.popsection")

EMBED(sb_openapi_text, FILE_BYTES("server/documents/openapi.json"));

/* One document, because a browser could not fetch its parts from a server that demands a token. */
/* clang-format off */
EMBED(sb_page_text,
      TEXT("<!doctype html><html lang=en><meta charset=utf-8><style>")
      FILE_BYTES("server/page/page.css")
      TEXT("</style>")
      FILE_BYTES("server/page/page.html")
      TEXT("<script type=module>")
      FILE_BYTES("server/page/request.js")
      FILE_BYTES("server/page/server.js")
      FILE_BYTES("server/page/tensor.js")
      FILE_BYTES("server/page/snippets.js")
      FILE_BYTES("server/page/plots.js")
      FILE_BYTES("server/page/result.js")
      FILE_BYTES("server/page/form.js")
      FILE_BYTES("server/page/find.js")
      FILE_BYTES("server/page/main.js")
      TEXT("</script></html>"));
/* clang-format on */

void sb_reply_page(sb_reply *reply, unsigned status) {
    sb_reply_init(reply);
    reply->status = status;
    reply->text = sb_page_text;
    reply->size = strlen(sb_page_text);
    sb_reply_fixed_header(reply, "Content-Type", "text/html; charset=utf-8");
    /* Trusted types make the browser refuse any string that a script would turn into markup. */
    sb_reply_fixed_header(reply, "Content-Security-Policy",
                          "default-src 'none'; script-src 'unsafe-inline'; style-src "
                          "'unsafe-inline'; img-src data:; connect-src 'self'; base-uri 'none'; "
                          "form-action 'none'; frame-ancestors 'self'; "
                          "require-trusted-types-for 'script'");
}

bool sb_route_page(const sb_context *context, const sb_call *call, sb_reply *reply,
                   sb_error *error) {
    (void)context, (void)call, (void)error;
    sb_reply_page(reply, 200);
    return true;
}
