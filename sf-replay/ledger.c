#include "ledger.h"

#include "trace/proxied.h"

enum {
    MOST_CLOSE_LOOKS = 64
};

void ledger_begin(struct ledger *ledger)
{
    const struct sf_call *longest = NULL; /* of the hooks' calls so far, the last to end */

    SF_EACH (each, &ledger->recording->calls) {
        struct sf_call *call = *each;
        struct entry *entry = call->state = SF_NEW(&ledger->recording->arena, struct entry);
        bool is_outlasted = longest && sf_call_end(longest)->line > sf_call_end(call)->line;
        bool is_proxied = sf_proxied_endpoint(call->request).ptr;

        if (is_proxied && is_outlasted)
            entry->within = longest;
        else if (!is_proxied && !is_outlasted)
            longest = call;
    }
    ledger->has_proxied_calls = sf_recording_is_proxied(ledger->recording);
    if (ledger->order == SF_ORDER_UNSET)
        ledger->order = sf_default_order(ledger->recording);
}

bool call_is_due(const struct sf_call *call)
{
    return entry_of(call)->fate == WAITING &&
           (!call->outer || entry_of(call->outer)->fate == EXECUTED);
}

bool call_is_required(const struct sf_call *call)
{
    const struct sf_call *within = entry_of(call)->within;

    return call_is_due(call) && (!within || entry_of(within)->fate == EXECUTED);
}

static struct sf_call *call_at(const struct ledger *ledger, size_t index)
{
    struct sf_call *call =
        index < ledger->recording->calls.count ? ledger->recording->calls.items[index] : NULL;

    return call && sf_count_or(call->request->step, 0) <= ledger->last_step ? call : NULL;
}

struct sf_call *ledger_next(struct ledger *ledger)
{
    struct sf_call *call;

    while ((call = call_at(ledger, ledger->first_due)) && !call_is_due(call))
        ledger->first_due++;
    while ((call = call_at(ledger, ledger->first_required)) && !call_is_required(call))
        ledger->first_required++;
    return call;
}

bool same_callee(struct ledger *ledger, const struct sf_event *recorded,
                 const struct sf_event *live, struct sf_arena *arena)
{
    struct sf_redactor *redactor = ledger->comparer->redactor;

    return recorded->type == live->type &&
           values_agree(redactor, arena, recorded->name, live->name) &&
           values_agree(redactor, arena, recorded->model, live->model) &&
           values_agree(redactor, arena, recorded->provider, live->provider);
}

const struct sf_json *content_of(struct comparer *comparer, const struct sf_event *call,
                                 bool under_rules, struct sf_arena *arena)
{
    struct sf_json *content = sf_json_array(arena);

    sf_json_push(arena, content, call->name);
    sf_json_push(arena, content, call->provider);
    sf_json_push(arena, content, call->model);
    sf_json_push(arena, content,
                 under_rules ? without_noise(comparer, arena, call, call->input)
                             : sf_redact(comparer->redactor, arena, call->input));
    return content;
}

static bool has_digest(struct ledger *ledger, const struct sf_call *call, bool under_rules,
                       const struct sf_digest *wanted)
{
    struct entry *entry = entry_of(call);

    if (!entry->has_digest[under_rules]) {
        struct sf_arena arena = {0};

        entry->digests[under_rules] =
            sf_json_fingerprint(content_of(ledger->comparer, call->request, under_rules, &arena));
        entry->has_digest[under_rules] = true;
        sf_arena_release(&arena);
    }
    return strcmp(entry->digests[under_rules].hex, wanted->hex) == 0;
}

/* A walk over the due calls that may come now. */
struct window {
    const struct ledger *ledger;
    enum sf_order order;
    size_t index;
    size_t first_end; /* the line on which the first required call so far ended */
    bool has_met_model;
};

static struct window open_window(struct ledger *ledger, enum sf_order order)
{
    ledger_next(ledger);
    return (struct window){ledger, order, ledger->first_due, SIZE_MAX, false};
}

/*
 * Calls that were in flight together had no order of their own. So under any order, one may come
 * now if it began before every earlier one that is still required had ended.
 */
static struct sf_call *next_in(struct window *window)
{
    for (struct sf_call *call; (call = call_at(window->ledger, window->index));) {
        bool is_model = call->request->type == SF_LLM_REQUEST;
        bool is_in_turn = window->order == SF_ORDER_TURN && !window->has_met_model;
        bool may_come = window->order == SF_ORDER_ANY || call->request->line < window->first_end ||
                        (is_in_turn && !is_model);

        if (!may_come && !is_in_turn)
            break;
        window->index++;
        if (call_is_required(call)) {
            window->first_end = SF_MIN(window->first_end, sf_call_end(call)->line);
            window->has_met_model |= is_model;
        }
        if (may_come && call_is_due(call))
            return call;
    }
    return NULL;
}

static struct sf_call *find_by_digest(struct ledger *ledger, enum sf_order order,
                                      const struct sf_event *live, bool under_rules,
                                      struct sf_arena *arena)
{
    struct sf_digest digest =
        sf_json_fingerprint(content_of(ledger->comparer, live, under_rules, arena));
    struct window window = open_window(ledger, order);
    struct sf_call *optional = NULL;

    for (struct sf_call *call; (call = next_in(&window));) {
        if (call->request->type != live->type || !has_digest(ledger, call, under_rules, &digest))
            continue;
        if (call_is_required(call))
            return call;
        optional = optional ? optional : call;
    }
    return optional;
}

/* Digests cannot tell when a secret that only the recorder knew makes the difference. */
static struct found look_closely(struct ledger *ledger, enum sf_order order,
                                 const struct sf_event *live, struct sf_arena *arena)
{
    struct window window = open_window(ledger, order);
    size_t looks = 0;

    for (struct sf_call *call; looks < MOST_CLOSE_LOOKS && (call = next_in(&window));) {
        if (!same_callee(ledger, call->request, live, arena))
            continue;
        if (values_agree(ledger->comparer->redactor, arena, call->request->input, live->input))
            return (struct found){call, false};
        if (agree_under_rules(ledger->comparer, arena, inputs_of(call->request, live)))
            return (struct found){call, true};
        looks++;
    }
    return (struct found){0};
}

struct found ledger_find(struct ledger *ledger, enum sf_order order, const struct sf_event *live,
                         struct sf_arena *arena)
{
    struct sf_call *call = ledger_next(ledger);

    if (call && same_callee(ledger, call->request, live, arena) &&
        values_agree(ledger->comparer->redactor, arena, call->request->input, live->input))
        return (struct found){call, false};
    if ((call = find_by_digest(ledger, order, live, false, arena)))
        return (struct found){call, false};
    if ((call = find_by_digest(ledger, order, live, true, arena)))
        return (struct found){call, true};
    return look_closely(ledger, order, live, arena);
}

struct sf_call *ledger_find_callee(struct ledger *ledger, enum sf_order order,
                                   const struct sf_event *live, struct sf_arena *arena)
{
    struct window window = open_window(ledger, order);

    for (struct sf_call *call; (call = next_in(&window));)
        if (call_is_required(call) && same_callee(ledger, call->request, live, arena))
            return call;
    return NULL;
}

struct sf_call *ledger_find_used(struct ledger *ledger, const struct sf_event *live,
                                 struct sf_arena *arena)
{
    struct sf_digest digest = sf_json_fingerprint(content_of(ledger->comparer, live, true, arena));

    for (size_t i = ledger->recording->calls.count; i-- > 0;) {
        struct sf_call *call = ledger->recording->calls.items[i];

        if (entry_of(call)->fate != WAITING && call->request->type == live->type &&
            has_digest(ledger, call, true, &digest))
            return call;
    }
    return NULL;
}
