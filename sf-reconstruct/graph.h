/* An agent's roles and the passes between them, as an OrchestrationGraph. */
#ifndef SF_RECONSTRUCT_GRAPH_H
#define SF_RECONSTRUCT_GRAPH_H

#include "model.h"

struct edge {
    const struct role *from, *to;
    struct pass pass;
};

struct graph {
    struct sf_map roles;   /* sorted by key */
    struct sf_map by_stem; /* stem to struct role */
    SF_VEC(struct edge) edges;
    const struct role *entry;
};

struct graph graph_of(const struct agent *agent, struct sf_arena *arena);

/* Whether every use of this tool names a role, which makes it edges rather than a tool. */
bool graph_owns_tool(const struct graph *graph, struct sf_str name, const struct tool *tool,
                     struct sf_arena *arena);

const struct sf_json *graph_to_json(const struct graph *graph, struct sf_arena *arena);

#endif
