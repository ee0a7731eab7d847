#include "trace/run.h"

#include "base/timestamp.h"

/* The calls of one name, oldest first. Answered ones are dropped when they reach the front. */
struct queue {
    struct sf_node *first;
    struct sf_node *last;
    size_t joined_at; /* when `first` last changed, to compare queues by age */
};

struct sf_str sf_derive_id(struct sf_arena *arena, const char *prefix, struct sf_str seed,
                           uint64_t number)
{
    struct sf_buf text = {0};

    sf_buf_add(&text, seed);
    sf_buf_putc(&text, '/');
    sf_buf_put_count(&text, number);

    struct sf_digest digest = sf_sha256_of(sf_buf_str(&text));
    text.len = 0;
    sf_buf_puts(&text, prefix);
    sf_buf_add(&text, sf_digest_key(&digest));
    return sf_buf_finish(&text, arena);
}

struct sf_run *sf_run_new(struct sf_str run_id)
{
    struct sf_run *run = sf_memory_zeroed(1, sizeof(*run));

    run->manifest.run_id = sf_json_string(&run->arena, sf_arena_copy(&run->arena, run_id));
    run->manifest.agent_name = sf_json_string(&run->arena, SF_STR("agent"));
    run->step = -1;
    return run;
}

void sf_run_free(struct sf_run *run)
{
    if (!run)
        return;
    sf_buf_release(&run->latest_time);
    sf_arena_release(&run->arena);
    free(run);
}

int64_t sf_run_declared_count(const struct sf_run *run)
{
    if (run->is_cut_short)
        return -1;
    return sf_count_or(run->manifest.totals.events, run->is_bundle ? 0 : -1);
}

struct sf_str sf_run_role_name(const struct sf_run *run, const struct sf_role *role)
{
    return role ? role->name : sf_json_text(run->manifest.agent_name);
}

static bool is_call(const struct sf_node *node)
{
    return node && (node->type == SF_TOOL_CALL || node->type == SF_LLM_REQUEST);
}

static void enqueue(struct sf_run *run, const struct sf_event *call)
{
    bool is_tool = call->type == SF_TOOL_CALL;
    struct sf_map *queues = is_tool ? &run->open_tools : &run->open_models;
    struct queue *queue = SF_MAP_ENSURE(
        queues, &run->arena, sf_json_text(is_tool ? call->name : call->model), struct queue);

    if (queue->first && !(queue->first == queue->last && queue->first->is_answered)) {
        queue->last->link = call->node;
    } else {
        queue->first = call->node;
        queue->joined_at = run->event_count;
    }
    queue->last = call->node;
}

static struct sf_node *oldest_open(struct queue *queue)
{
    while (queue && queue->first && queue->first->is_answered)
        queue->first = queue->first->link;
    return queue ? queue->first : NULL;
}

/* The call that a result answers when its parent does not say. */
static struct sf_node *call_by_name(struct sf_run *run, const struct sf_event *result)
{
    if (result->type == SF_TOOL_RESULT) {
        struct queue *queue = sf_map_get(&run->open_tools, sf_json_text(result->name));

        /* In a bundle, Stepfork gives it to the latest call of its name. */
        if (queue && run->is_bundle)
            return queue->last->is_answered ? NULL : queue->last;
        return oldest_open(queue);
    }

    struct queue *best = sf_map_get(&run->open_models, sf_json_text(result->model));
    if (oldest_open(best))
        return best->first;

    /* A response may name no model, or a dated one. */
    best = NULL;
    SF_EACH (entry, &run->open_models) {
        struct queue *queue = entry->value;

        if (oldest_open(queue) && (!best || queue->joined_at < best->joined_at))
            best = queue;
    }
    return oldest_open(best);
}

static struct sf_node *call_of(struct sf_run *run, const struct sf_event *event,
                               struct sf_node *parent)
{
    if (sf_event_is_result(event)) {
        int wanted = event->type == SF_TOOL_RESULT ? SF_TOOL_CALL : SF_LLM_REQUEST;

        return parent && parent->type == wanted ? parent : call_by_name(run, event);
    }
    if (event->type != SF_ERROR || !parent)
        return NULL;
    if (parent->type == SF_TOOL_RESULT || parent->type == SF_LLM_RESPONSE)
        return parent->link;
    return is_call(parent) ? parent : NULL;
}

static void fill_time(struct sf_run *run, struct sf_arena *arena, struct sf_event *event)
{
    event->has_own_time = event->timestamp != NULL;
    if (!run->manifest.created_at)
        run->manifest.created_at =
            event->timestamp
                ? sf_json_copy(&run->arena, event->timestamp)
                : sf_json_string(&run->arena, sf_time_format(&run->arena, sf_time_stamp()));
    if (event->timestamp) {
        run->latest_time.len = 0;
        sf_buf_add(&run->latest_time, sf_json_text(event->timestamp));
    } else if (run->latest_time.len) {
        event->timestamp =
            sf_json_string(arena, sf_arena_copy(arena, sf_buf_str(&run->latest_time)));
    } else {
        event->timestamp = run->manifest.created_at;
    }
}

static void fill_defaults(struct sf_run *run, struct sf_arena *arena, struct sf_event *event)
{
    if (!event->id)
        event->id =
            sf_json_string(arena, sf_derive_id(arena, "evt_", sf_run_id(run), run->event_count));
    /* In a bundle an absent run_id is a mismatch, and an absent step is 0. */
    if (!event->run_id && !run->is_bundle)
        event->run_id = run->manifest.run_id;
    if (!event->step)
        event->step = sf_json_int(arena, run->is_bundle ? 0 : SF_MIN(run->step, INT64_MAX - 1) + 1);
    run->previous_step = run->step;
    run->step = sf_count_or(event->step, 0);
    fill_time(run, arena, event);
}

static struct sf_node *add_node(struct sf_run *run, struct sf_event *event)
{
    struct sf_map_entry *entry = sf_map_put(&run->nodes, &run->arena, sf_json_text(event->id));
    struct sf_node *node = sf_arena_alloc(&run->arena, sizeof(*node));

    *node = (struct sf_node){
        .id = entry->key.ptr, .id_len = (uint32_t)entry->key.len, .type = event->type};
    event->repeats_id = entry->value != NULL;
    if (event->repeats_id)
        run->latest_parent = NULL;
    entry->value = run->latest = node;
    return node;
}

static void start_role(struct sf_run *run, struct sf_event *event)
{
    struct sf_role *role = SF_NEW(&run->arena, struct sf_role);
    struct sf_node *node = event->node;

    role->name = sf_arena_copy(&run->arena, sf_str_trim(sf_json_text(event->output)));
    role->is_top_level = !node->role && !node->outer;
    if (role->is_top_level)
        run->top_role = role;
    else
        role->above = node->role ? node->role : run->top_role;
    node->role = role;
}

static struct sf_node *find_parent(struct sf_run *run, struct sf_str id)
{
    if (run->latest && sf_str_equal(sf_node_id(run->latest), id))
        return run->latest;
    if (!run->latest_parent || !sf_str_equal(sf_node_id(run->latest_parent), id))
        run->latest_parent = sf_map_get(&run->nodes, id);
    return run->latest_parent;
}

void sf_run_add(struct sf_run *run, struct sf_arena *arena, struct sf_event *event)
{
    bool names_parent = sf_json_is_set(event->parent_id);
    struct sf_node *parent = names_parent ? find_parent(run, sf_json_text(event->parent_id)) : NULL;

    fill_defaults(run, arena, event);
    event->lacks_parent = names_parent && !parent;
    event->call = call_of(run, event, parent);
    if (!names_parent && event->call)
        parent = event->call;
    else if (!event->parent_id && event->type != SF_RUN_START && event->type != SF_RUN_END)
        parent = run->start;
    if (!event->parent_id && parent && !run->is_bundle)
        event->parent_id = sf_json_string(arena, sf_node_id(parent));

    struct sf_node *node = event->node = add_node(run, event);
    if (parent) {
        node->role = parent->role;
        node->outer = is_call(parent) && event->call != parent ? parent : parent->outer;
    }
    if (sf_event_is_call(event))
        enqueue(run, event);
    else if (sf_event_is_result(event))
        node->link = event->call;
    else if (sf_event_starts_role(event))
        start_role(run, event);
    else if (event->type == SF_RUN_START && !run->start)
        run->start = node;

    /* A tool may report an error and go on; for a model, an error is the answer. */
    if (event->call && (event->type != SF_ERROR || event->call->type == SF_LLM_REQUEST))
        event->call->is_answered = true;
    event->role = node->role ? node->role : run->top_role;
    run->event_count++;
    run->counts[event->type]++;
}
