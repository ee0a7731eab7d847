#include "whatif.h"

#include "json/reader.h"

static bool is_named(const struct sf_event *event, struct sf_str name)
{
    return event && (sf_str_equal(sf_json_text(event->id), name) ||
                     (event->step && sf_str_equal(event->step->number, name)));
}

/* The entry that `*text` names before its "=", which is cut off. NULL on failure. */
static struct entry *cut_entry(const struct ledger *ledger, const char *option, struct sf_str *text,
                               struct sf_err *err)
{
    struct sf_str name = sf_str_cut(text, '=');
    const struct sf_call *found = NULL;
    const char *fault = "is no call or result of the recording; sf inspect lists the steps";
    size_t count = 0;

    SF_EACH (each, &ledger->recording->calls) {
        const struct sf_call *call = *each;

        if (is_named(call->request, name) || is_named(call->result, name) ||
            is_named(call->error, name)) {
            found = call;
            count++;
        }
    }
    if (!text->ptr)
        fault = "needs an = and a value after it";
    else if (count > 1)
        fault = "is the step of several calls; give an event's id instead";
    else if (found && found->outer)
        fault = "is nested in another call, which is answered whole; change that one";
    else if (found && (entry_of(found)->new_output || entry_of(found)->new_failure))
        fault = "is changed twice";
    else if (found)
        return entry_of(found);
    sf_err_set(err, SF_EXIT_INVALID, "usage", "%s %s %s", option, sf_show(name).text, fault);
    return NULL;
}

static int apply_failure(struct ledger *ledger, const char *given, struct sf_err *err)
{
    struct sf_arena *arena = &ledger->recording->arena;
    struct sf_str message = sf_json_text(sf_json_cstring(arena, given));
    struct entry *entry = cut_entry(ledger, "--fail", &message, err);
    struct sf_str type = sf_str_trim(sf_str_cut(&message, ':'));
    struct sf_json *failure = sf_json_object(arena);

    if (!entry)
        return -1;
    if (!type.len)
        return sf_invalid(err, "usage", "--fail takes STEP=TYPE:MESSAGE, and the type is missing");
    sf_json_set_text(arena, failure, "error_type", type);
    sf_json_set_text(arena, failure, "message", sf_str_or(sf_str_trim(message), type));
    entry->new_failure = failure;
    return 0;
}

int whatif_apply(const struct whatif *whatif, struct ledger *ledger, struct sf_err *err)
{
    SF_EACH (given, &whatif->overrides) {
        struct sf_str value = sf_str_of(*given);
        struct entry *entry = cut_entry(ledger, "--override", &value, err);

        if (!entry)
            return -1;
        entry->new_output =
            sf_json_read_option(&ledger->recording->arena, "--override", value.ptr, err);
        if (!entry->new_output)
            return -1;
    }
    SF_EACH (given, &whatif->failures)
        if (apply_failure(ledger, *given, err) < 0)
            return -1;
    return 0;
}
