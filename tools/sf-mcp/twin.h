/* The tools of a reconstructed system, answered by the matcher. */
#ifndef SF_MCP_TWIN_H
#define SF_MCP_TWIN_H

#include "match/matcher.h"
#include "serve.h"

/* Serve until stdin ends; all the calls count as one run. `matcher` must be open. */
SF_MUST_USE int twin_serve(struct sf_matcher *matcher, struct sf_cli *cli, struct sf_err *err);

#endif
