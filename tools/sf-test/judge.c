/* What a replay's verdict means for its test. */
#include "suite.h"

enum {
    LOG_LINES = 20
};

const char *const status_names[] = {"not_run", "passed", "failed", "error"};

static struct sf_str last_lines(struct sf_str text, size_t count)
{
    size_t start = text.len;

    for (; start; start--)
        if (text.ptr[start - 1] == '\n' && --count == 0)
            break;
    return sf_str_from(text, start);
}

/* Without the numbers and values that differ from one bundle to the next. */
static struct sf_str cause_of(const struct sf_json *verdict, struct sf_arena *arena)
{
    struct sf_str code = sf_json_get_text(verdict, "code");
    struct sf_str message = sf_json_get_text(verdict, "message");
    struct sf_str label = sf_json_text(sf_json_dig(verdict, "call.label"));
    struct sf_str path = sf_json_get_text(verdict, "path");
    struct sf_buf cause = {0};

    sf_buf_add(&cause, code);
    if (label.len)
        sf_buf_printf(&cause, " in %s '%.*s'", sf_json_text(sf_json_dig(verdict, "call.kind")).ptr,
                      SF_FMT(label));
    if (path.len)
        sf_buf_printf(&cause, " at %.*s", SF_FMT(path));
    if (sf_str_is(code, "agent_failed"))
        sf_buf_printf(&cause, " with %s", sf_json_text(sf_json_dig(verdict, "failure.type")).ptr);
    else if (!label.len && !path.len)
        sf_buf_printf(
            &cause, ": %.*s",
            SF_FMT(sf_str_slice(message, 0, sf_str_find(message, SF_STR(" is not true of"), 0))));
    return sf_buf_finish(&cause, arena);
}

void test_judge(struct test *test, struct sf_capture capture, struct sf_arena *arena)
{
    struct sf_str code = sf_json_get_text(capture.record, "code");
    struct sf_str reason = last_lines(capture.log, 1);

    if (!sf_json_get(capture.record, "verdict")) {
        sf_str_skip(&reason, "sf-replay: ");
        test->status = BROKEN;
        test->message = sf_str_or(
            reason,
            sf_str_of(sf_arena_printf(arena, "the replay ended with status %d", capture.status)));
        test->cause = sf_str_or(sf_json_get_text(capture.record, "sf_error"), SF_STR("no verdict"));
        return;
    }
    test->verdict = sf_json_copy(arena, capture.record);
    test->status = capture.status == 0 ? PASSED : FAILED;
    if (test->status == PASSED)
        return;
    test->message = sf_json_get_text(test->verdict, "message");
    test->cause = cause_of(test->verdict, arena);
    if (sf_str_is(code, "agent_failed") || sf_str_is(code, "timeout"))
        test->log = last_lines(
            sf_str_trim(sf_str_slice(capture.log, 0, capture.log.len - reason.len)), LOG_LINES);
}

size_t suite_count(const struct suite *suite, enum status status)
{
    size_t count = 0;

    SF_EACH (test, &suite->tests)
        count += test->status == status;
    return count;
}
