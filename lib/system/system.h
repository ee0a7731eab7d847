/* Reading what sf-reconstruct prints. docs/formats.md describes the fields. */
#ifndef SF_SYSTEM_SYSTEM_H
#define SF_SYSTEM_SYSTEM_H

#include "json/json.h"

enum {
    SF_SYSTEM_VERSION = 1
};

/* The key of a state_change whose value describes tools: [{"name","description","parameters"}]. */
#define SF_DECLARED_TOOLS_KEY "declared_tools"

/*
 * The system of `agent` in the file at `path` ("-" is stdin), or with `agent` NULL its only one.
 * The result lives in `arena`. NULL on failure.
 */
const struct sf_json *sf_system_load(struct sf_arena *arena, const char *path, const char *agent,
                                     struct sf_err *err);

static inline struct sf_str sf_system_agent(const struct sf_json *system)
{
    return sf_json_text(sf_json_dig(system, "provenance.source_agent_name"));
}

/*
 * A call's input as named arguments: an object as it is, null as none, and anything else as the
 * one argument "input".
 */
const struct sf_json *sf_arguments_of(struct sf_arena *arena, const struct sf_json *input);

/* The same for arguments as a model writes them: perhaps as the JSON text of an object, or "". */
const struct sf_json *sf_arguments_of_request(struct sf_arena *arena, const struct sf_json *given);

#endif
