/* A system's roles and who passes work to whom, without regard to how or how often. */
#ifndef SF_ADAPT_TEAM_H
#define SF_ADAPT_TEAM_H

#include "json/json.h"

/* What CrewAI needs to know of a role and no trace tells, in the order it is asked for. */
enum intent {
    GOAL,
    DESCRIPTION,
    EXPECTED_OUTPUT,
    INTENT_COUNT
};

struct role {
    struct sf_str key;
    const struct sf_json *name; /* the key as a JSON string */
    const struct sf_json *spec; /* its record in the system */
    struct sf_map destinations; /* keys to roles */
    bool is_destination;
    bool is_exit; /* some run ended in it */

    /* From the command line. */
    bool has_router;
    const char *intent[INTENT_COUNT];
};

struct team {
    struct sf_map roles;      /* keys to roles, in the system's order */
    const struct role *entry; /* NULL if the orchestration is unavailable */
    struct sf_str pattern;
};

/* Fill a zeroed `team`, which then lives in `arena`. Fails if the system contradicts itself. */
SF_MUST_USE int team_read(struct team *team, const struct sf_json *system, struct sf_arena *arena,
                          struct sf_err *err);

/* Whether the graph has one of the shapes that can be wired without the user's word. */
bool team_is_classified(const struct team *team);

/* The entry role, then the others that no edge leads to. */
struct sf_map team_starts(const struct team *team, struct sf_arena *arena);

/* The role with that key, or with that name in any case; NULL if there is none. */
struct role *team_find(const struct team *team, struct sf_str name, struct sf_arena *arena);

/* Add the role `start` and then, nearest first, every new role that it leads to. */
void team_add_reachable(const struct team *team, struct sf_map *order, struct sf_str start,
                        struct sf_arena *arena);

/* The keys of a table of roles as a JSON array, in its order. */
const struct sf_json *names_of(const struct sf_map *roles, struct sf_arena *arena);
/* The same with commas between them, for a message. */
const char *list_of(const struct sf_map *roles, struct sf_arena *arena);

#endif
