/* Nodes are numbered, so that trace text only ever stands inside a quoted, escaped label. */
#include "base/map.h"
#include "base/unicode.h"
#include "render.h"

typedef void escape_fn(struct sf_buf *out, char c);

static void escape_for_dot(struct sf_buf *out, char c)
{
    if (c == '&')
        sf_buf_puts(out, "&amp;");
    else if (c == '"' || c == '\\')
        sf_buf_printf(out, "\\%c", c);
    else
        sf_buf_putc(out, c);
}

static void escape_for_mermaid(struct sf_buf *out, char c)
{
    if (sf_is_alnum(c) || sf_is_one_of(c, " _-.,") || (unsigned char)c >= 0x80)
        sf_buf_putc(out, c);
    else
        sf_buf_printf(out, "#%d;", c);
}

static const char *escaped(struct sf_arena *arena, struct sf_str text, escape_fn *escape)
{
    struct sf_buf printable = {0};
    struct sf_buf label = {0};

    sf_put_printable(&printable, text);
    for (size_t i = 0; i < printable.len; i++)
        escape(&label, printable.data[i]);
    sf_buf_release(&printable);
    return sf_buf_finish(&label, arena).ptr;
}

/* The pieces in which the two languages differ. */
struct notation {
    escape_fn *escape;
    const char *line_break;
    const char *node_start[2]; /* for an ordinary role, and for the entry role */
    const char *node_end[2];
    const char *arrow;
    const char *before_label;
    const char *after_label;
    bool labels_last; /* an edge's label follows its target, not its arrow */
};

static void draw_edge(struct sf_buf *out, const struct notation *notation,
                      const struct sf_map *roles, const struct sf_json *edge)
{
    const struct sf_map_entry *from = sf_map_find(roles, sf_json_get_text(edge, "from_role"));
    const struct sf_map_entry *to = sf_map_find(roles, sf_json_get_text(edge, "to_role"));
    struct sf_str trigger = sf_json_get_text(edge, "trigger");

    sf_buf_printf(out, "  r%td %s", from - roles->items, notation->arrow);
    if (notation->labels_last)
        sf_buf_printf(out, " r%td", to - roles->items);
    sf_buf_printf(out, "%s%.*s x", notation->before_label, SF_FMT(trigger));
    sf_json_write(out, sf_json_get(edge, "n_observed"), SF_JSON_COMPACT);
    sf_buf_puts(out, notation->after_label);
    if (!notation->labels_last)
        sf_buf_printf(out, " r%td", to - roles->items);
    sf_buf_putc(out, '\n');
}

static void draw(struct sf_buf *out, const struct sf_json *system, const struct notation *notation,
                 struct sf_arena *arena)
{
    const struct sf_json *graph = sf_json_get(system, "orchestration");
    struct sf_map roles = {0};

    SF_EACH_ITEM (role, sf_json_get(system, "roles")) {
        bool is_entry = sf_json_equal(sf_json_get(role, "role"), sf_json_get(graph, "entry_role"));

        sf_buf_printf(out, "  r%zu%s%s", roles.count, notation->node_start[is_entry],
                      escaped(arena, sf_json_get_text(role, "name"), notation->escape));
        SF_EACH_ITEM (tool, sf_json_get(role, "tools"))
            sf_buf_printf(out, "%s- %s", notation->line_break,
                          escaped(arena, sf_json_text(tool), notation->escape));
        sf_buf_printf(out, "%s\n", notation->node_end[is_entry]);
        sf_map_add(&roles, arena, sf_json_get_text(role, "role"));
    }
    SF_EACH_ITEM (edge, sf_json_get(graph, "edges"))
        draw_edge(out, notation, &roles, edge);
}

void render_dot(struct sf_buf *out, const struct sf_json *system, struct sf_arena *arena)
{
    static const struct notation dot = {
        .escape = escape_for_dot,
        .line_break = "\\n",
        .node_start = {" [label=\"", " [label=\""},
        .node_end = {"\"];", "\", peripheries=2];"},
        .arrow = "->",
        .before_label = " [label=\"",
        .after_label = "\"];",
        .labels_last = true,
    };

    sf_buf_printf(out, "digraph system {\n  label=\"%s\";\n  rankdir=LR;\n  node [shape=box];\n",
                  escaped(arena, sf_json_get_text(system, "label"), escape_for_dot));
    draw(out, system, &dot, arena);
    sf_buf_puts(out, "}\n");
}

void render_mermaid(struct sf_buf *out, const struct sf_json *system, struct sf_arena *arena)
{
    static const struct notation mermaid = {
        .escape = escape_for_mermaid,
        .line_break = "<br>",
        .node_start = {"[\"", "([\""},
        .node_end = {"\"]", "\"])"},
        .arrow = "-->",
        .before_label = "|\"",
        .after_label = "\"|",
    };

    sf_buf_puts(out, "flowchart LR\n");
    draw(out, system, &mermaid, arena);
}
