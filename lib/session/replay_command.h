/* The command line of an sf-replay that another stage runs as a test. */
#ifndef SF_SESSION_REPLAY_COMMAND_H
#define SF_SESSION_REPLAY_COMMAND_H

#include "base/cli.h"

/* An option that a stage only hands on to sf-replay. A table of them ends with {0}. */
struct sf_passed_option {
    const char *name;
    const char *argument; /* NULL for a flag */
    const char *help;
    char letter;

    bool is_set;
    sf_word_list values;
};

/* `own` and then those, as one table for sf_cli_parse. */
const struct sf_option *sf_with_passed_options(struct sf_arena *arena, const struct sf_option *own,
                                               struct sf_passed_option *passed);

/* What was given for one of them; and the last of that, or NULL. */
const sf_word_list *sf_passed_values(const struct sf_passed_option *passed, const char *name);
const char *sf_passed_value(const struct sf_passed_option *passed, const char *name);

/* sf-replay --as-test with `first`, then the options that were given, the bundle and the agent. */
sf_word_list sf_replay_command(struct sf_arena *arena, const sf_word_list *first,
                               const struct sf_passed_option *passed, const char *bundle,
                               const sf_word_list *agent);

#define SF_PASSED_OPTIONS                                                                        \
    {.name = "entrypoint", "MODULE:FUNCTION", "run this Python function as the agent", 'e'},     \
        {.name = "mode", "MODE", "this and the rest are sf-replay's options", 'm'},              \
        {.name = "allow-live-tool",                                                              \
         "NAME|all",                                                                             \
         "let this tool really run, where nothing answers it"},                                  \
        {.name = "order", "strict|turn|any", "how far calls may change places"},                 \
        {.name = "ignore", "JQ-PATH", "leave this out of inputs and the output when comparing"}, \
        {.name = "mask", "uuid|timestamp|date|REGEX", "let such text inside strings differ"},    \
        {.name = "normalize", "JQ", "compare what this makes of each side"},                     \
        {.name = "rules", "FILE", "more rules; by default sf-rules.json beside the bundle"}

#endif
