#include "api/bundle/files.h"

#include "api/input/values.h"

static bool read_word(const sb_json *value, const char *field, const char **word, sb_error *error) {
    *word = sb_json_string(value);
    return !value || (*word && **word && !strchr(*word, '/')) ||
           sb_fail_value(error, field, "a part of a file's name, with no slash", value);
}

bool sb_files_read(const sb_json *object, sb_file_names *files, sb_arena *arena, sb_error *error) {
    enum { STEM, VARIANT, SHARDS, NUMBERED, COUNT };
    static const char *const names[] = {"stem", "variant", "shards", "numbered"};
    const sb_json *members[COUNT] = {0};
    sb_int128 shards = 0;
    if (!object) {
        return true;
    }
    if (!sb_json_is(object, SB_JSON_OBJECT)) {
        return sb_fail_value(error, "files", "an object, such as {\"stem\":\"adapter_model\"}",
                             object);
    }
    bool valid = sb_json_members(object, names, COUNT, members, arena, error) &&
                 read_word(members[STEM], "stem", &files->stem, error) &&
                 read_word(members[VARIANT], "variant", &files->variant, error) &&
                 read_word(members[NUMBERED], "numbered", &files->numbered, error) &&
                 (!members[SHARDS] ||
                  sb_json_read_integer(members[SHARDS], "shards", 1, INT32_MAX, &shards, error));
    files->shards = (size_t)shards;
    return valid || sb_fail_within(error, "files");
}
