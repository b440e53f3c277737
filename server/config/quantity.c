#include "server/config/quantity.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    uint64_t factor;
} unit;

#define SIZE_UNITS(letter, binary, decimal)                                                        \
    {letter "iB", binary}, {letter "i", binary}, {letter, binary}, {                               \
        letter "B", decimal                                                                        \
    }

static const unit size_units[] = {
    {"", 1},
    {"B", 1},
    SIZE_UNITS("K", 1ULL << 10, 1000),
    SIZE_UNITS("M", 1ULL << 20, 1000000),
    SIZE_UNITS("G", 1ULL << 30, 1000000000),
    SIZE_UNITS("T", 1ULL << 40, 1000000000000),
    SIZE_UNITS("P", 1ULL << 50, 1000000000000000),
    {0},
};

static const unit time_units[] = {
    {"", 1000}, {"s", 1000}, {"ms", 1}, {"m", 60000}, {"min", 60000}, {"h", 3600000}, {0},
};

static bool scale(long double amount, uint64_t factor, uint64_t *value) {
    long double exact = amount * (long double)factor;
    long double integer = roundl(exact);
    /* 0.1 is not a binary fraction, so 0.1s is only very near 100 ms. */
    if (!(integer < 0x1p64L) || fabsl(exact - integer) > exact * 0x1p-50L) {
        return false;
    }
    *value = (uint64_t)integer;
    return true;
}

static bool parse(const char *text, const unit *units, uint64_t *value) {
    static const char spaces[] = " \t\r\n";
    text += strspn(text, spaces);
    if (!isdigit((unsigned char)*text) && *text != '.') {
        return false;
    }
    char *rest;
    long double amount = strtold(text, &rest);
    if (rest[0] == '^' && isdigit((unsigned char)rest[1])) {
        amount = powl(amount, strtold(rest + 1, &rest));
    }
    rest += strspn(rest, spaces);
    size_t length = strcspn(rest, spaces);
    if (rest[length + strspn(rest + length, spaces)]) {
        return false;
    }
    for (; units->name; units++) {
        if (strlen(units->name) == length && strncasecmp(rest, units->name, length) == 0) {
            return scale(amount, units->factor, value);
        }
    }
    return false;
}

bool sb_number_parse(const char *text, uint64_t *value) {
    return parse(text, size_units, value);
}

bool sb_duration_parse(const char *text, uint64_t *milliseconds) {
    return parse(text, time_units, milliseconds);
}

sb_phrase sb_number_text(uint64_t value) {
    static const char *const suffixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi"};
    size_t step = 0;
    if (value > 65536) {
        for (; value % 1024 == 0 && step + 1 < SB_COUNT_OF(suffixes); step++) {
            value /= 1024;
        }
    }
    sb_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%" PRIu64 "%s", value, suffixes[step]);
    return phrase;
}

sb_phrase sb_duration_text(uint64_t milliseconds) {
    sb_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.10gs", (double)milliseconds / 1000);
    return phrase;
}
