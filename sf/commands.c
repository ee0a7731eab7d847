#include "commands.h"

#include <stddef.h>

const struct command commands[] = {
    {"validate", "check that runs are well formed and unchanged", ALWAYS_TEXT, "--report"},
    {"hash", "redact and fingerprint events, or seal them as a bundle", NEVER_TEXT, NULL},
    {"cat", "print bundles as a stream of JSON Lines", NEVER_TEXT, NULL},
    {"reconstruct", "work out the roles, prompts, tools and handoffs behind runs", TEXT_ON_TERMINAL,
     NULL},
    {"match", "answer new tool calls from a system's history", TEXT_ON_TERMINAL, NULL},
    {"replay", "hold an agent, or another run, to a recording", ALWAYS_TEXT, NULL},
    {0},
};
