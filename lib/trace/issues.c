#include "trace/issues.h"

#include <stdarg.h>
#include <stdio.h>

#include "redact/redact.h"

struct sf_issue *sf_issues_add(struct sf_issues *issues, const struct sf_run *run,
                               const struct sf_event *event, const char *code, const char *format,
                               ...)
{
    struct sf_arena *arena = &issues->arena;
    char message[2048];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);

    struct sf_issue issue = {
        .code = code,
        .message = sf_arena_printf(arena, "%s", message),
        .status = SF_EXIT_NO,
        .path = event ? run->events_path : run->path,
        .line = event ? event->line : run->first_line,
    };
    if (event) {
        issue.event_id = sf_arena_printf(arena, "%s", sf_show(sf_json_text(event->id)).text);
        issue.step = sf_count_or(event->step, 0);
    }
    SF_PUSH(arena, &issues->list, issue);
    return &issues->list.items[issues->list.count - 1];
}

int sf_issues_fail(const struct sf_issues *issues, const char *advice, struct sf_err *err)
{
    if (!issues->list.count)
        return 0;

    const struct sf_issue *first = &issues->list.items[0];
    sf_err_set(err, first->status, first->code, "%s%s%s", first->message, advice ? " " : "",
               advice ? advice : "");
    return sf_err_at(err, first->path, first->line);
}
