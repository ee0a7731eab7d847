#include "trace/call.h"

struct sf_queued_call {
    struct sf_call call;
    struct sf_arena arena;
    struct sf_queued_call *next;
};

bool sf_call_wants(const struct sf_call *call, const struct sf_event *event)
{
    return event->type == SF_ERROR ? !call->error : !call->result;
}

void sf_call_attach(struct sf_call *call, const struct sf_event *event)
{
    if (event->type == SF_ERROR) {
        call->error = event;
    } else {
        call->result = event;
        call->error = NULL; /* one reported while the call ran did not end it */
    }
}

bool sf_call_has_outcome(const struct sf_call *call)
{
    return call->result ? sf_event_status(call->result) != SF_STATUS_SKIPPED : call->error != NULL;
}

const struct sf_event *sf_call_end(const struct sf_call *call)
{
    if (call->error)
        return call->error;
    return call->result ? call->result : call->request;
}

const struct sf_json *sf_call_failure(const struct sf_call *call, struct sf_arena *arena)
{
    if (call->result ? sf_event_status(call->result) != SF_STATUS_ERROR : !call->error)
        return NULL;

    const struct sf_json *output = call->result ? call->result->output : NULL;
    struct sf_str type = call->error ? sf_json_text(call->error->error_type)
                                     : sf_json_get_text(output, "error_type");
    struct sf_str message =
        call->error ? sf_json_text(call->error->message) : sf_json_get_text(output, "message");
    struct sf_json *failure = sf_json_object(arena);

    type = sf_str_or(type, SF_STR("Error"));
    sf_json_set_text(arena, failure, "error_type", type);
    sf_json_set_text(arena, failure, "message",
                     sf_str_or(message, sf_str_or(sf_json_text(output), type)));
    return failure;
}

const char *sf_call_kind(const struct sf_event *request)
{
    return request->type == SF_TOOL_CALL ? "tool" : "llm";
}

static void drop_first(struct sf_call_queue *queue)
{
    struct sf_queued_call *first = queue->first;

    queue->first = first->next;
    first->call.request->node->state = NULL;
    sf_arena_release(&first->arena);
    free(first);
}

static int emit_first(struct sf_call_queue *queue, struct sf_err *err)
{
    int rc = queue->emit(queue->context, &queue->first->call, err);

    drop_first(queue);
    return rc;
}

/* The error that explains a failed result comes right after it, if at all. */
static bool is_settled(const struct sf_call *call, const struct sf_event *latest)
{
    if (!call->request->node->is_answered)
        return false;
    return !call->result || call->result->node != latest->node ||
           sf_event_status(latest) != SF_STATUS_ERROR;
}

int sf_call_queue_add(struct sf_call_queue *queue, const struct sf_event *event, struct sf_err *err)
{
    struct sf_queued_call *queued = event->call ? event->call->state : NULL;

    if (sf_event_is_call(event)) {
        queued = event->node->state = sf_memory_zeroed(1, sizeof(*queued));
        queued->call.request = sf_event_copy(event, &queued->arena);
        *(queue->first ? &queue->last->next : &queue->first) = queued;
        queue->last = queued;
    } else if (queued && sf_call_wants(&queued->call, event)) {
        /* A result that settles the first call is emitted below, so it needs no copy. */
        bool is_passing = queued == queue->first && sf_event_is_result(event) &&
                          sf_event_status(event) != SF_STATUS_ERROR;

        sf_call_attach(&queued->call, is_passing ? event : sf_event_copy(event, &queued->arena));
    }
    while (queue->first && is_settled(&queue->first->call, event))
        if (emit_first(queue, err) < 0)
            return -1;
    return 0;
}

int sf_call_queue_drain(struct sf_call_queue *queue, struct sf_err *err)
{
    while (queue->first)
        if (emit_first(queue, err) < 0)
            return -1;
    return 0;
}

void sf_call_queue_release(struct sf_call_queue *queue)
{
    while (queue->first)
        drop_first(queue);
}
