#include "source.h"

#include "base/template.h"

static const char langgraph_template[] = {
#include "tools/sf-adapt/templates/langgraph.in.inc"
};

static const char crewai_template[] = {
#include "tools/sf-adapt/templates/crewai.in.inc"
};

static const char agno_template[] = {
#include "tools/sf-adapt/templates/agno.in.inc"
};

static const char *const templates[] = {
    [LANGGRAPH] = langgraph_template,
    [CREWAI] = crewai_template,
    [AGNO] = agno_template,
};

/* A string, a list of strings, or None. */
static void put_value(struct sf_buf *out, const struct sf_json *value)
{
    if (sf_json_is(value, SF_JSON_STRING)) {
        sf_put_python_string(out, sf_json_text(value));
    } else if (sf_json_is(value, SF_JSON_ARRAY)) {
        sf_buf_putc(out, '[');
        for (size_t i = 0; i < sf_json_count(value); i++) {
            sf_buf_puts(out, i ? ", " : "");
            sf_put_python_string(out, sf_json_text(sf_json_at(value, i)));
        }
        sf_buf_putc(out, ']');
    } else {
        sf_buf_puts(out, "None");
    }
}

static struct sf_str literal(const struct sf_json *value, struct sf_arena *arena)
{
    struct sf_buf out = {0};

    put_value(&out, value);
    return sf_buf_finish(&out, arena);
}

static struct sf_str dictionary(const struct sf_json *object, struct sf_arena *arena)
{
    struct sf_buf out = {0};

    sf_buf_puts(&out, sf_json_count(object) ? "{\n" : "{");
    SF_EACH_MEMBER (member, object) {
        sf_buf_puts(&out, "    ");
        sf_put_python_string(&out, member->key);
        sf_buf_puts(&out, ": ");
        put_value(&out, member->value);
        sf_buf_puts(&out, ",\n");
    }
    sf_buf_putc(&out, '}');
    return sf_buf_finish(&out, arena);
}

static struct sf_str by_role(const struct plan *plan, const char *field)
{
    const struct sf_json *roles = sf_json_get(plan->record, "roles");
    struct sf_json *values = sf_json_object(plan->arena);

    SF_EACH_ITEM (role, roles)
        sf_json_add(plan->arena, values, sf_json_get_text(role, "role"), sf_json_get(role, field));
    return dictionary(values, plan->arena);
}

/* One literal a line, which Python joins; a triple-quoted string could be closed by its text. */
static struct sf_str system_lines(const struct plan *plan)
{
    struct sf_str rest = sf_json_format(plan->arena, plan->system, SF_JSON_INDENTED);
    struct sf_buf out = {0};

    while (rest.len) {
        sf_buf_puts(&out, out.len ? "\n    " : "    ");
        sf_put_python_string(&out, sf_str_cut(&rest, '\n'));
    }
    return sf_buf_finish(&out, plan->arena);
}

void source_write(struct sf_buf *out, const struct plan *plan)
{
    const struct sf_json *record = plan->record;
    const struct sf_blank blanks[] = {
        {"system", system_lines(plan)},
        {"prompts", by_role(plan, "system_prompt")},
        {"destinations", dictionary(sf_json_get(record, "routers"), plan->arena)},
        {"reviewed", sf_str_of(plan->is_reviewed ? "True" : "False")},
        {"process", literal(sf_json_get(record, "process"), plan->arena)},
        {"goals", by_role(plan, "goal")},
        {"descriptions", by_role(plan, "description")},
        {"expected_outputs", by_role(plan, "expected_output")},
        {0},
    };

    sf_template_fill(out, templates[plan->framework], blanks);
}
