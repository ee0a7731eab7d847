/* --update: making the recording say what the agent does now. */
#ifndef SF_REPLAY_UPDATE_H
#define SF_REPLAY_UPDATE_H

#include "replayer.h"
#include "session/session.h"

/*
 * Add "update":{"changes","written"} to the verdict. If there are changes and `may_write`, reseal
 * the bundle with them. The session must have kept its events.
 */
SF_MUST_USE int update_bundle(struct replayer *replayer, const struct sf_session *session,
                              bool may_write, struct sf_json *verdict, struct sf_err *err);

#endif
