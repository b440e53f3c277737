#include "api/json/mistakes.h"

#include "api/json/file_kind.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_TOKEN 40

typedef struct {
    const char *start, *hint;
} hint_row;

static bool starts_with(const char *text, size_t size, const char *start) {
    return size >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

static const char *find_hint(const char *text, size_t size, const hint_row *rows) {
    while (rows->start && !starts_with(text, size, rows->start)) {
        rows++;
    }
    return rows->hint;
}

bool sb_check_is_text(const char *text, size_t size, const char *field, sb_error *error) {
    if (!size) {
        return sb_fail_unreadable(error, field, "%s is empty; it must be JSON",
                                  field ? field : "the request");
    }
    static const char *const advice[SB_FILE_KIND_COUNT] = {
        [SB_FILE_SAFETENSORS] = ". `seedbed imitate FILE` turns one into a request",
        [SB_FILE_NPY] = ". To upload one, name the op in the query: ?op=bernoulli",
        [SB_FILE_GZIP] = "; send it plain",
        [SB_FILE_MULTIPART] = "; with curl, use -d in place of -F",
    };
    sb_file_kind kind = sb_sniff(text, size);
    return !kind || sb_fail_unreadable(error, field, "%s is not valid JSON: it seems to be %s%s",
                                       field ? field : "the request", sb_file_kind_text(kind),
                                       advice[kind] ? advice[kind] : "");
}

static bool is_file_name(const char *text, size_t size) {
    return size && size < 256 && (memchr(text, '.', size) || memchr(text, '/', size)) &&
           !memchr(text, '{', size) && !memchr(text, '=', size) && !memchr(text, '\n', size) &&
           !memchr(text, '[', size);
}

/* The last byte before `at` that is not blank, or NUL. */
static char byte_before(const char *text, size_t at) {
    while (at && isspace((unsigned char)text[at - 1])) {
        at--;
    }
    return (char)(at ? text[at - 1] : '\0');
}

static const char *hint_at(const char *text, size_t size, size_t at) {
    static const char non_finite[] = "Write an infinity or NaN as a string: \"inf\", \"-inf\"";
    static const char quotes[] = "JSON strings take straight double quotes";
    static const char words[] = "JSON writes true, false and null, in lower case";
    static const char point[] = "A number needs a digit before its point: 0.02, not .02";
    static const char comments[] = "JSON has no comments";
    static const hint_row hints[] = {
        {"Infinity", non_finite},
        {"-Infinity", non_finite},
        {"inf", non_finite},
        {"-inf", non_finite},
        {"NaN", non_finite},
        {"nan", non_finite},
        {"'", quotes},
        {"\xE2\x80\x9C", quotes},
        {"True", words},
        {"False", words},
        {"None", words},
        {".", point},
        {"-.", point},
        {"+", "A number takes no plus sign"},
        {"(", "A list takes square brackets: [2, 3], not (2, 3)"},
        {"torch.Size", "A shape is a plain list: [2, 3]"},
        {"\\\"", "The shell has left backslashes before the quotes; leave them out"},
        {"\xC2\xA0", "That is a no-break space; type a plain one"},
        {"/", comments},
        {"#", comments},
        {"`", "Leave the Markdown fence out"},
        {0},
    };
    char before = byte_before(text, at);
    if (at == size) {
        return before ? "The text seems to be cut short" : NULL;
    }
    unsigned char byte = (unsigned char)text[at];
    if (!before && is_file_name(text, size)) {
        return byte == '@' ? "That is a file's name, not its content; curl reads it with -d @FILE"
                           : "To send a file, write @ before its name";
    }
    const char *hint = find_hint(text + at, size - at, hints);
    if (hint) {
        return hint;
    }
    if (before == ',' && (byte == ']' || byte == '}')) {
        return "JSON allows no comma after the last item";
    }
    if (isalpha(byte) && before == '{' && !memchr(text, '"', size)) {
        return "PowerShell and cmd strip the quotes from an argument; put the request in a file, "
               "and give it as @FILE";
    }
    bool starts_value = before == ':' || before == ',' || before == '[';
    if (starts_value && (isdigit(byte) || byte == '-')) {
        return "Write a number as 7, 0.5 or 1e-3, or put it in quotes";
    }
    return starts_value && isalpha(byte) ? "A word needs double quotes" : NULL;
}

static sb_phrase token_at(const char *text, size_t size, size_t at) {
    sb_phrase token = {"the end"};
    size_t length = 1;
    while (at + length < size && length < LONGEST_TOKEN && text[at + length] >= ' ' &&
           !strchr(" ,:]}", text[at + length]) && !strchr(",:]}", text[at])) {
        length++;
    }
    if (at < size && !isprint((unsigned char)text[at])) {
        snprintf(token.text, sizeof token.text, "byte 0x%02x", (unsigned char)text[at]);
    } else if (at < size) {
        snprintf(token.text, sizeof token.text, "'%.*s'", (int)length, text + at);
    }
    return token;
}

bool sb_fail_json(const char *text, size_t size, size_t at, const char *fault, const char *field,
                  sb_error *error) {
    size_t line = 1, column = 1;
    for (size_t i = 0; i < at; i++) {
        line += text[i] == '\n';
        column = text[i] == '\n' ? 1 : column + ((text[i] & 0xC0) != 0x80);
    }
    const char *hint = hint_at(text, size, at);
    return sb_fail_unreadable(error, field,
                              "%s is not valid JSON: %s, near %s, at line %zu, column %zu%s%s",
                              field ? field : "the request", fault, token_at(text, size, at).text,
                              line, column, hint ? ". " : "", hint ? hint : "");
}
