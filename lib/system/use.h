/* One use of a tool, however it was recorded. */
#ifndef SF_SYSTEM_USE_H
#define SF_SYSTEM_USE_H

#include "trace/run.h"

struct sf_tool_use {
    struct sf_str name;
    const struct sf_json *arguments; /* an object */
    const struct sf_json *response;
    const struct sf_json *error; /* {"error_type","message"}, or NULL */
    const struct sf_json *time;  /* may be NULL */
    const struct sf_role *role;
    bool has_outcome;
    bool is_from_dialogue; /* there is no tool_call event for it */
};

#endif
