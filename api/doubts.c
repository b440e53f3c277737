#include "api/doubts.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool begins(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void doubt_dtype(const char *field, const char *spelling, const sb_engine *engine,
                        sb_warnings *warnings) {
    if (!spelling) {
        return;
    }
    if ((strcmp(spelling, "i8") == 0 || strcmp(spelling, "u8") == 0) &&
        begins(engine->name, "numpy")) {
        const char *kind = *spelling == 'u' ? "uint" : "int";
        sb_warn(warnings, "%s %s is %s8 here, where NumPy means %s64; write one of those", field,
                spelling, kind, kind);
    }
    if (strcasecmp(spelling, "f8E4M3") == 0) {
        sb_warn(warnings,
                "%s %s is float8_e4m3fn here, which MLIR calls f8E4M3FN; MLIR's f8E4M3 is another "
                "type, with infinities, and is not offered",
                field, spelling);
    }
}

static bool has_thousands_separator(const char *text) {
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        if (comma[1] == '0' && strspn(comma + 1, "0123456789") == 3) {
            return true;
        }
    }
    return false;
}

static void doubt_shape(const char *text, const sb_shape *shape, sb_warnings *warnings) {
    if (!text[strspn(text, " ")]) {
        sb_warn(warnings, "shape is empty, which gives a scalar; if that is meant, write shape=[]");
    } else if (has_thousands_separator(text)) {
        sb_warn(warnings,
                "shape %.60s is %.60s, since a comma separates dimensions; write a number without "
                "thousands separators",
                text, sb_shape_text(shape).text);
    }
}

static bool fills_both_parts(const sb_draw *draw) {
    return draw->op->id == SB_OP_CONSTANT && fabs(draw->attr[SB_VALUE]) > 0;
}

static void doubt_complex(const sb_plan *plan, sb_warnings *warnings) {
    bool is_doubtful = fills_both_parts(&plan->draw);
    for (size_t i = 0; i < plan->patch_count; i++) {
        is_doubtful |= fills_both_parts(&plan->patches[i].values);
    }
    if (is_doubtful && plan->draw.parts == 2) {
        sb_warn(warnings,
                "in a complex dtype, a value stands in both parts, so 1 is 1+1j; for a real "
                "number, draw a float type and give the complex type as cast");
    }
}

void sb_warn_of_request(const sb_decoded *decoded, const sb_plan *plan, sb_warnings *warnings) {
    const sb_draw *draw = &plan->draw;
    doubt_complex(plan, warnings);
    doubt_dtype("dtype", decoded->spec.dtype, plan->engine, warnings);
    doubt_dtype("cast", decoded->spec.cast, plan->engine, warnings);
    if (decoded->shape_text) {
        doubt_shape(decoded->shape_text, decoded->spec.shape, warnings);
    }
    if (decoded->value_text && strcmp(decoded->value_text, "-0") == 0 &&
        !sb_dtype_is_integer(draw->dtype)) {
        sb_warn(warnings, "value -0 is the integer 0, which has no sign; write -0.0");
    }
}

void sb_warn_of_unwritten_name(const sb_decoded *decoded, const sb_plan *plan,
                               sb_warnings *warnings) {
    size_t before = warnings->count;
    if (plan->engine != &sb_engine_philox) {
        sb_warn(warnings,
                "name does nothing here: only engine philox derives a stream from it, so under %s "
                "every name gives the same values",
                plan->engine->name);
    } else if (decoded->spec.has_seed2) {
        sb_warn(warnings, "name does nothing here: it only stands in for seed2, which is given");
    }
    warnings->of_unused_name = warnings->count > before ? warnings->count : 0;
}
