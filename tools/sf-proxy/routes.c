#include "routes.h"

#include <sodium.h>

#include "base/file.h"

enum {
    SECRET_BYTES = 16
};

struct provider {
    const char *name;
    const char *url;
    const char *suffix; /* that its base URLs end in */
};

static const struct provider openai = {"openai", "https://api.openai.com/v1", "/v1"};
static const struct provider anthropic = {"anthropic", "https://api.anthropic.com", ""};

static const struct {
    const char *variable;
    const struct provider *provider;
} table[ROUTE_COUNT] = {
    {"OPENAI_BASE_URL", &openai},       {"OPENAI_API_BASE", &openai},
    {"ANTHROPIC_BASE_URL", &anthropic}, {"ANTHROPIC_API_URL", &anthropic},
    {"ANTHROPIC_API_BASE", &anthropic},
};

static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);

    return value && *value ? value : NULL;
}

/* Clients differ in which variable wins, so each keeps its own value if it has one. */
static const char *upstream_of(size_t route)
{
    const char *url = value_of(table[route].variable);

    for (size_t i = 0; i < ROUTE_COUNT && !url; i++)
        if (table[i].provider == table[route].provider)
            url = value_of(table[i].variable);
    return url ? url : table[route].provider->url;
}

static void exempt_loopback(struct sf_arena *arena)
{
    static const char *const spellings[] = {"no_proxy", "NO_PROXY"};

    for (size_t i = 0; i < SF_COUNT(spellings); i++) {
        const char *list =
            value_of(spellings[i]) ? value_of(spellings[i]) : value_of(spellings[1 - i]);

        if (!list || strcmp(list, "*") != 0)
            setenv(spellings[i], list ? sf_arena_printf(arena, "%s,127.0.0.1", list) : "127.0.0.1",
                   1);
    }
}

int routes_open(struct routes *routes, struct sf_arena *arena, int port, struct sf_err *err)
{
    unsigned char bytes[SECRET_BYTES];
    size_t size = 2 * sizeof(bytes) + 1;

    randombytes_buf(bytes, sizeof(bytes));
    routes->secret = sodium_bin2hex(sf_arena_alloc(arena, size), size, bytes, sizeof(bytes));
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        struct sf_str given = sf_str_of(value_of(table[i].variable));

        if (given.len && !sf_str_starts_nocase(given, "http://") &&
            !sf_str_starts_nocase(given, "https://"))
            return sf_invalid(err, "invalid_base_url", "%s must start with http:// or https://",
                              table[i].variable);
        routes->upstreams[i] = sf_path_tidy(arena, sf_arena_printf(arena, "%s", upstream_of(i)));
    }
    for (size_t i = 0; i < ROUTE_COUNT; i++)
        setenv(table[i].variable,
               sf_arena_printf(arena, "http://127.0.0.1:%d/%s/%zu%s", port, routes->secret, i,
                               table[i].provider->suffix),
               1);
    setenv("SF_PROXY", "1", 1);
    exempt_loopback(arena);
    return 0;
}

void routes_go_offline(void)
{
    static const char *const keys[] = {"OPENAI_API_KEY", "ANTHROPIC_API_KEY"};
    static const char *const switches[] = {"AGNO_TELEMETRY", "LANGSMITH_TRACING",
                                           "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2",
                                           "LANGFUSE_TRACING_ENABLED"};

    for (size_t i = 0; i < SF_COUNT(keys); i++)
        if (!value_of(keys[i]))
            setenv(keys[i], "none", 1);
    setenv("OPENAI_AGENTS_DISABLE_TRACING", "1", 1);
    setenv("CREWAI_DISABLE_TELEMETRY", "true", 1);
    for (size_t i = 0; i < SF_COUNT(switches); i++)
        setenv(switches[i], "false", 1);
}

static bool is_plain_path(struct sf_str path)
{
    for (size_t i = 0; i < path.len; i++)
        if (!sf_is_alnum(path.ptr[i]) && !sf_is_one_of(path.ptr[i], "/_-.:"))
            return false;
    return sf_str_starts(path, "/") && !sf_str_contains(path, "..") && !sf_str_contains(path, "//");
}

bool routes_find(const struct routes *routes, struct sf_arena *arena, const char *path,
                 struct destination *destination)
{
    struct sf_str rest = sf_str_from(sf_str_of(path), 1);
    struct sf_str secret = sf_str_cut(&rest, '/');
    size_t route = rest.len ? (size_t)(rest.ptr[0] - '0') : ROUTE_COUNT;

    rest = sf_str_from(rest, 1);
    if (secret.len != strlen(routes->secret) ||
        sodium_memcmp(secret.ptr, routes->secret, secret.len) != 0 || route >= ROUTE_COUNT ||
        !sf_str_skip(&rest, table[route].provider->suffix) || !is_plain_path(rest))
        return false;

    /* Anthropic's own clients add /v1 to the base URL; others expect it to be there already. */
    struct sf_str base = sf_str_of(routes->upstreams[route]);
    struct sf_str query = base;
    bool is_anthropic = table[route].provider == &anthropic;
    bool has_version = is_anthropic && sf_str_starts(rest, "/v1/");
    const char *version =
        is_anthropic && !has_version && sf_str_is(base, anthropic.url) ? "/v1" : "";

    base = sf_str_cut(&query, '?');
    *destination = (struct destination){
        .provider = table[route].provider->name,
        .endpoint = sf_arena_printf(arena, "%s%.*s", has_version ? "" : "/v1", SF_FMT(rest)),
        .url = sf_arena_printf(arena, "%.*s%s%.*s%s%.*s", SF_FMT(base), version, SF_FMT(rest),
                               query.ptr ? "?" : "", SF_FMT(query)),
    };
    return true;
}
