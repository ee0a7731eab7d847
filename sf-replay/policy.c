#include "policy.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/input.h"
#include "base/text.h"
#include "compare/difference.h"

static bool names_call(const char *name, const struct sf_event *request, struct sf_arena *arena)
{
    return strcmp(name, "all") == 0 || sf_str_is(sf_event_label(request, arena), name) ||
           (request->model && sf_str_is(sf_json_text(request->model), name));
}

static bool list_names_call(const sf_word_list *names, const struct sf_event *request,
                            struct sf_arena *arena)
{
    SF_EACH (name, names)
        if (names_call(*name, request, arena))
            return true;
    return false;
}

static int check_names(const struct replayer *replayer, const sf_word_list *names,
                       enum sf_event_type type, const char *option, struct sf_err *err)
{
    struct sf_arena arena = {0};
    int rc = 0;

    SF_EACH (name, names) {
        struct sf_map labels = {0};
        bool is_recorded = strcmp(*name, "all") == 0;

        SF_EACH (call, &replayer->recording.calls) {
            if ((*call)->request->type != type)
                continue;
            is_recorded |= names_call(*name, (*call)->request, &arena);
            sf_map_add(&labels, &arena, sf_event_label((*call)->request, &arena));
        }
        if (!is_recorded && rc == 0)
            rc = sf_fail(err, "not_recorded",
                         "%s '%s' names no call of the recording, which has: %s", option, *name,
                         labels.count
                             ? sf_show(sf_str_of(sf_json_join(
                                           &arena, sf_json_sorted_keys(&arena, &labels), ", ")))
                                   .text
                             : "none");
    }
    sf_arena_release(&arena);
    return rc;
}

int policy_check_options(const struct replayer *replayer, struct sf_err *err)
{
    /* A changed agent may well make new calls, and a suite's options are for all its bundles. */
    if (replayer_is_lenient(replayer) || replayer->is_test)
        return 0;
    /* Behind the proxy, the option also names tools that have no hook, and so no recorded call. */
    if (!replayer->ledger.has_proxied_calls &&
        check_names(replayer, &replayer->live_tools, SF_TOOL_CALL, "--allow-live-tool", err) < 0)
        return -1;
    return check_names(replayer, &replayer->live_models, SF_LLM_REQUEST, "--live-llm", err);
}

static const struct sf_json *refusal(const struct replayer *replayer, const struct sf_event *live,
                                     const char *reason, struct sf_arena *arena)
{
    return divergence(arena, "policy_refused", "call #%zu: %s '%s' was refused: %s",
                      replayer_call_number(replayer), sf_call_kind(live),
                      sf_show(sf_event_label(live, arena)).text, reason);
}

const struct sf_json *policy_refuse_all(const struct replayer *replayer,
                                        const struct sf_event *live, struct sf_arena *arena)
{
    return replayer->mode == SF_FORBIDDEN ? refusal(replayer, live, "the mode is forbidden", arena)
                                          : NULL;
}

bool policy_allows_tool(const struct replayer *replayer, struct sf_str name)
{
    return sf_word_list_has(&replayer->live_tools, name) ||
           sf_word_list_has(&replayer->live_tools, SF_STR("all"));
}

bool policy_allows_new_call(const struct replayer *replayer, const struct sf_event *live,
                            struct sf_arena *arena)
{
    if (live->type == SF_LLM_REQUEST)
        return list_names_call(&replayer->live_models, live, arena);
    /* Behind the proxy "all" is passed for the tools with no hook, and must not free the others. */
    if (replayer->hooks && replayer->updates)
        return sf_word_list_has(&replayer->live_tools, sf_json_text(live->name));
    return replayer->mode != SF_DERIVED && policy_allows_tool(replayer, sf_json_text(live->name));
}

bool policy_frees_input(const struct replayer *replayer, const struct sf_event *request,
                        struct sf_arena *arena)
{
    return request->type == SF_LLM_REQUEST && !replayer_is_lenient(replayer) &&
           list_names_call(&replayer->live_models, request, arena);
}

/* The first letter of the user's reply, or NUL if there is no terminal to ask on. */
static char ask_on_terminal(struct sf_str question)
{
    struct sf_input terminal = {.fd = open("/dev/tty", O_RDWR | O_CLOEXEC)};
    struct sf_str line = SF_NO_STR;
    struct sf_err ignored;

    if (terminal.fd < 0)
        return '\0';
    if (sf_write_all(terminal.fd, question) != 0 ||
        sf_input_peek_line(&terminal, &line, &ignored) <= 0)
        line = SF_NO_STR;

    char letter = sf_to_lower(sf_str_or(sf_str_trim(line), SF_STR("n")).ptr[0]);
    close(terminal.fd);
    sf_input_release(&terminal);
    return letter;
}

static struct sf_answer refuse(const struct replayer *replayer, const struct sf_event *live,
                               const char *reason, struct sf_arena *arena)
{
    return (struct sf_answer){.action = SF_DIVERGED,
                              .body = refusal(replayer, live, reason, arena)};
}

static struct sf_answer ask(struct replayer *replayer, const struct sf_event *live,
                            struct sf_arena *arena)
{
    struct sf_buf question = {0};

    sf_text_line(
        &question, "call #%zu: %s '%s' with %s", replayer_call_number(replayer), sf_call_kind(live),
        sf_show(sf_event_label(live, arena)).text,
        sf_json_preview(arena, sf_redact(replayer->comparer.redactor, arena, live->input), 600)
            .ptr);
    sf_buf_puts(&question, "Run it for real? [y]es, use the [r]ecording, [N]o: ");

    char letter = ask_on_terminal(sf_buf_finish(&question, arena));
    if (letter == 'y' || letter == 'r')
        return (struct sf_answer){.action = letter == 'y' ? SF_EXECUTE : SF_RETURN};
    return refuse(replayer, live,
                  letter ? "manual approval was not given"
                         : "it needs manual approval, and there is no terminal to ask on",
                  arena);
}

static bool has_policy(const struct sf_event *recorded, const struct sf_event *live,
                       enum sf_policy policy)
{
    return sf_event_policy(recorded) == policy || sf_event_policy(live) == policy;
}

const struct sf_json *policy_hold_back(const struct replayer *replayer,
                                       const struct sf_event *recorded, const struct sf_event *live,
                                       struct sf_arena *arena)
{
    if (has_policy(recorded, live, SF_FORBIDDEN))
        return refusal(replayer, live, "its replay policy is forbidden", arena);
    if (replayer->has_departed && has_policy(recorded, live, SF_MANUAL))
        return refusal(replayer, live,
                       "its replay policy is manual, and nothing is asked once the agent has left "
                       "its recording",
                       arena);
    return NULL;
}

struct sf_answer policy_decide(struct replayer *replayer, const struct sf_event *recorded,
                               const struct sf_event *live, struct sf_arena *arena)
{
    const struct sf_json *why = policy_hold_back(replayer, recorded, live, arena);

    if (why)
        return (struct sf_answer){.action = SF_DIVERGED, .body = why};
    if (replayer->mode == SF_MANUAL || has_policy(recorded, live, SF_MANUAL))
        return ask(replayer, live, arena);
    if (replayer->mode != SF_LIVE)
        return (struct sf_answer){.action = policy_frees_input(replayer, live, arena) ? SF_EXECUTE
                                                                                      : SF_RETURN};
    if (live->type == SF_TOOL_CALL && !policy_allows_tool(replayer, sf_json_text(live->name)))
        return refuse(replayer, live, "in live mode a tool runs only if --allow-live-tool names it",
                      arena);
    return (struct sf_answer){.action = SF_EXECUTE};
}
