/* One tool's profile: gathering it, and writing it as a ToolSpec. */
#ifndef SF_RECONSTRUCT_TOOL_H
#define SF_RECONSTRUCT_TOOL_H

#include "model.h"
#include "system/timeline.h"
#include "trace/call.h"
#include "trace/conversation.h"

/* The first declaration that has a schema is the one kept. */
void tool_declare(struct tool *tool, struct sf_arena *arena,
                  const struct sf_declared_tool *declaration);

/* `timeline` is that of the call's run. */
void tool_add_call(struct tool *tool, struct model *model, const struct sf_call *call,
                   struct sf_timeline *timeline);

const struct sf_json *tool_to_json(const struct tool *tool, struct sf_str name,
                                   struct sf_arena *arena);

#endif
