/* A bundle's events.jsonl. A large one is parsed on another core while the stage does its work. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/input.h"
#include "base/prefetch.h"
#include "trace/bundle.h"
#include "trace/read.h"

enum {
    BATCH_BYTES = 256 * 1024,
    WORTH_A_THREAD = 2 * BATCH_BYTES
};

struct batch {
    struct sf_arena arena;
    SF_VEC(struct sf_event) events;
    int state; /* 1 if more follow, 0 at the end, or -1 if `err` follows the events */
    struct sf_err err;
};

struct parser {
    struct sf_input in;
    bool refuses_blank_lines;
    bool may_end_mid_line;
    size_t line;
    size_t dropped_line; /* 0 if none */
    struct batch batches[SF_PREFETCH_SLOTS];
};

static int parse_line(struct parser *parser, struct batch *batch, struct sf_str text,
                      bool is_terminated)
{
    struct sf_err *err = &batch->err;
    struct sf_event event;

    parser->line++;
    if (!sf_str_trim(text).len)
        return parser->refuses_blank_lines
                   ? sf_invalid(err, "invalid_json",
                                "invalid JSON: a bundle cannot have a blank line")
                   : 0;

    const struct sf_json *record = sf_json_parse(&batch->arena, text, err);
    if (!record && !is_terminated && parser->may_end_mid_line) {
        parser->dropped_line = parser->line;
        return 0;
    }
    if (!record && strcmp(err->code, "too_deep") == 0)
        strcpy(err->code, "invalid_event");
    if (!record || sf_event_read(&event, &batch->arena, record, err) < 0)
        return -1;
    event.text = sf_str_trim(text);
    event.line = parser->line;
    SF_PUSH(&batch->arena, &batch->events, event);
    return 0;
}

/* As in Python's text files, CR ends a line too, alone or before LF. */
static int parse_lines(struct parser *parser, struct batch *batch, struct sf_str text)
{
    bool has_newline = sf_str_ends(text, "\n");

    text.len -= has_newline;
    do {
        const char *carriage = memchr(text.ptr, '\r', text.len);
        size_t len = carriage ? (size_t)(carriage - text.ptr) : text.len;

        if (parse_line(parser, batch, sf_str_slice(text, 0, len), has_newline || carriage) < 0)
            return -1;
        text = sf_str_from(text, len + 1);
    } while (text.len);
    return 0;
}

static bool fill_batch(void *context, size_t slot)
{
    struct parser *parser = context;
    struct batch *batch = &parser->batches[slot];
    struct sf_str line;

    sf_arena_reset(&batch->arena);
    batch->events = (__typeof__(batch->events)){0};
    for (size_t size = 0; size < BATCH_BYTES; size += line.len) {
        batch->state = sf_input_peek_line(&parser->in, &line, &batch->err);
        parser->line += batch->state < 0;
        if (batch->state > 0 && parse_lines(parser, batch, sf_arena_copy(&batch->arena, line)) < 0)
            batch->state = -1;
        if (batch->state <= 0)
            return false;
        sf_input_consume(&parser->in, line.len);
    }
    return true;
}

static int hand_on_batches(struct parser *parser, struct sf_prefetch *prefetch,
                           const struct sf_run_handler *handler, struct sf_run *run,
                           struct sf_err *err)
{
    struct sf_arena scratch = {0};
    int state = 1;

    while (state > 0) {
        struct batch *batch = &parser->batches[sf_prefetch_next(prefetch)];
        int rc = 0;

        for (size_t i = 0; rc == 0 && i < batch->events.count; i++) {
            sf_arena_reset(&scratch);
            rc = sf_handler_event(handler, run, &batch->events.items[i], &scratch, err);
        }
        state = rc < 0 ? rc : batch->state;
        if (rc == 0 && state < 0) {
            *err = batch->err;
            sf_err_set_place(err, run->events_path, parser->line);
        }
    }
    sf_arena_release(&scratch);
    return state;
}

int sf_read_bundle_events(struct sf_run *run, const struct sf_run_handler *handler,
                          struct sf_err *err)
{
    struct parser parser = {
        .in = {.fd = sf_bundle_open_file(run->events_path, err),
               .is_exact = handler->is_stepfork_strict},
        .refuses_blank_lines = handler->is_stepfork_strict,
        .may_end_mid_line = run->is_cut_short,
    };
    struct sf_prefetch prefetch = {.fill = fill_batch, .context = &parser};
    struct stat info;

    if (parser.in.fd < 0)
        return -1;
    if (fstat(parser.in.fd, &info) == 0 && info.st_size >= WORTH_A_THREAD)
        sf_prefetch_start(&prefetch);

    int rc = hand_on_batches(&parser, &prefetch, handler, run, err);
    sf_prefetch_stop(&prefetch);
    if (rc == 0 && parser.dropped_line)
        sf_warn(&handler->warner, "%s:%zu: dropped an unterminated last line", run->events_path,
                parser.dropped_line);
    for (size_t slot = 0; slot < SF_PREFETCH_SLOTS; slot++)
        sf_arena_release(&parser.batches[slot].arena);
    close(parser.in.fd);
    sf_input_release(&parser.in);
    return rc;
}
