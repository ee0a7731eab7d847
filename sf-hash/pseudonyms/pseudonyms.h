/*
 * --pseudonymize. A value may stand in a run before the event that shows what it is, so a run is
 * held until it has ended, in memory, where its personal data leaves no trace.
 */
#ifndef SF_HASH_PSEUDONYMS_H
#define SF_HASH_PSEUDONYMS_H

#include "pickers.h"
#include "trace/run.h"

/* Start from {0}. */
struct pseudonyms {
    struct pseudonym_key key;
    struct pickers pickers;
    const sf_word_list *kept;
};

/* `key_path` may be NULL. Release the pickers even if this fails. */
SF_MUST_USE int pseudonyms_init(struct pseudonyms *pseudonyms, const sf_word_list *sources,
                                const char *key_path, const sf_word_list *kept, struct sf_err *err);

struct held_run {
    struct pseudonyms *pseudonyms;
    struct dictionary dictionary; /* its arena also holds the events */
    SF_VEC(struct sf_event *) events;
};

void held_run_init(struct held_run *held, struct pseudonyms *pseudonyms);

/* Keep a copy of the event, and note its values. */
SF_MUST_USE int held_run_add(struct held_run *held, const struct sf_event *event,
                             struct sf_arena *scratch, struct sf_err *err);

/* After the last event: put stand-ins in the run's manifest, its id too, and redaction entries. */
SF_MUST_USE int held_run_disguise(struct held_run *held, struct sf_run *run, struct sf_err *err);

/* Then the same for each event, whose changed payloads lose their fingerprints. */
void held_run_disguise_event(const struct held_run *held, struct sf_event *event,
                             struct sf_arena *scratch);

void held_run_release(struct held_run *held);

#endif
