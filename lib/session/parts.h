/* What the files behind session.h share. */
#ifndef SF_SESSION_PARTS_H
#define SF_SESSION_PARTS_H

#include "session/session.h"

SF_MUST_USE int sf_session_save(struct sf_session *session, const struct sf_event *event,
                                struct sf_arena *scratch, struct sf_err *err);

/* Save an event of our own making, and give it its id. */
SF_MUST_USE int sf_session_save_own(struct sf_session *session, struct sf_event *event,
                                    struct sf_arena *scratch, struct sf_err *err);

/* Save what the agent was given in place of a real result. */
SF_MUST_USE int sf_session_save_answer(struct sf_session *session, const struct sf_event *call,
                                       struct sf_answer answer, struct sf_arena *scratch,
                                       struct sf_err *err);

/* List the hooks if there are new ones; at the end, if nothing else shows that there was a proxy.
 */
SF_MUST_USE int sf_session_save_hooks(struct sf_session *session, bool is_end,
                                      struct sf_arena *scratch, struct sf_err *err);

/* Each of these does nothing the second time. */
SF_MUST_USE int sf_session_start_run(struct sf_session *session, struct sf_arena *scratch,
                                     struct sf_err *err);
SF_MUST_USE int sf_session_save_end(struct sf_session *session, struct sf_arena *scratch,
                                    struct sf_err *err);

/* Remember it as the run's failure, should the run fail. */
void sf_session_note_error(struct sf_session *session, const struct sf_event *error);

#endif
