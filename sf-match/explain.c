#include "explain.h"

#include "base/text.h"
#include "compare/difference.h"
#include "match/matcher.h"

enum {
    WIDTH = 200
};

static void put_value(struct sf_buf *out, const char *title, const struct sf_json *value,
                      struct sf_arena *arena)
{
    if (value)
        sf_text_line(out, "    %s: %s", title, sf_json_preview(arena, value, WIDTH).ptr);
}

void explain_result(struct sf_buf *out, const struct sf_json *result, struct sf_arena *arena)
{
    struct sf_str tool = sf_json_get_text(result, "tool_name");
    struct sf_str source = sf_json_get_text(result, "source");
    struct sf_str reason = sf_json_get_text(result, "reason");

    sf_text_line(out, "%.*s %s", SF_FMT(tool),
                 sf_json_preview(arena, sf_json_get(result, "arguments"), WIDTH).ptr);
    sf_text_line(out, "    %.*s: %.*s", SF_FMT(source), SF_FMT(reason));
    if (sf_match_is_miss(result))
        put_value(out, "closest", sf_json_dig(result, "closest_candidate.arguments"), arena);
    else if (sf_json_get(result, "error"))
        put_value(out, "error", sf_json_get(result, "error"), arena);
    else
        put_value(out, "response", sf_json_get(result, "response"), arena);
}
