/* How a team is wired in one framework, or why it cannot be. docs/sf-adapt.md has the fields. */
#ifndef SF_ADAPT_PLAN_H
#define SF_ADAPT_PLAN_H

#include "team.h"

enum framework {
    LANGGRAPH,
    CREWAI,
    AGNO
};

enum process {
    PROCESS_UNSTATED = -1,
    SEQUENTIAL,
    HIERARCHICAL
};

/* Both end with NULL. */
extern const char *const framework_names[];
extern const char *const process_names[];

struct intent_name {
    const char *field;
    const char *option;
};

extern const struct intent_name intent_names[INTENT_COUNT];

struct plan {
    struct sf_arena *arena;
    const struct sf_json *system;
    struct team team;
    enum framework framework;
    enum process process;
    bool is_reviewed;

    /* Filled by plan_make. */
    struct sf_json *record;
    struct sf_json *warnings;
    struct sf_json *refusal;
};

/* Fill `record` and return true, or fill `refusal` and return false. */
SF_MUST_USE bool plan_make(struct plan *plan);

/* Its parts, which add a framework's own fields and return as it does. */
SF_MUST_USE bool plan_graph(struct plan *plan);
SF_MUST_USE bool plan_process(struct plan *plan);

/* Fill `refusal` and return false. */
bool plan_refuse(struct plan *plan, const char *code, const char *message);
bool plan_refuse_unclassified(struct plan *plan, const char *remedy);
void plan_warn(struct plan *plan, const char *message);
/* For a role that will always pass its work on: warn if runs also ended there. */
void plan_warn_of_early_end(struct plan *plan, const struct role *role, const char *remedy);

#endif
