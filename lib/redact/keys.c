#include "redact/keys.h"

static const char *const stepfork_keys[] = {
    "apikey", "accesstoken",  "refreshtoken", "authtoken",    "authorization", "password", "passwd",
    "secret", "clientsecret", "privatekey",   "sessiontoken", "bearertoken",   NULL,
};

/* "token" and "key" alone are left out: paging, counting and sorting use them too. */
static const char *const secret_endings[] = {
    "apikey",       "secretkey",     "secretaccesskey",    "privatekey",         "subscriptionkey",
    "signingkey",   "encryptionkey", "accountkey",         "accesstoken",        "refreshtoken",
    "authtoken",    "sessiontoken",  "bearertoken",        "apitoken",           "securitytoken",
    "privatetoken", "bottoken",      "csrftoken",          "password",           "passwd",
    "passphrase",   "secret",        "proxyauthorization", "authorizationtoken", NULL,
};

static const char *const secret_keys[] = {"idtoken", "githubtoken", "slacktoken", "hftoken", NULL};
static const char *const cookie_keys[] = {"cookie", "cookies", "setcookie", "httpcookie", NULL};

enum {
    TAIL = 24
}; /* longer than any word above */

/* The last letters and digits of `key`, lowercased as Python does it. */
static struct sf_str normal_tail(struct sf_str key, char room[TAIL])
{
    size_t first = TAIL;

    for (; key.len && first; key.len--) {
        char last = key.ptr[key.len - 1];

        if (sf_is_alnum(last))
            room[--first] = sf_to_lower(last);
        else if (last == '\xAA' && sf_str_ends(key, "\u212A"))
            room[--first] = 'k';
        else if (last == '\xB0' && sf_str_ends(key, "\u0130"))
            room[--first] = 'i';
    }
    return (struct sf_str){room + first, TAIL - first};
}

/* Every word above ends in one of these, which rules out nearly all keys at once. */
static bool may_be_listed(struct sf_str tail)
{
    static const char endings[][4] = {"key", "ken", "ion", "ord", "swd",
                                      "ret", "ase", "kie", "ies"};

    for (size_t i = 0; tail.len >= 6 && i < SF_COUNT(endings); i++)
        if (memcmp(tail.ptr + tail.len - 3, endings[i], 3) == 0)
            return true;
    return false;
}

bool sf_is_variable_name(struct sf_str key)
{
    for (size_t i = 0; i < key.len; i++)
        if (!sf_is_upper(key.ptr[i]) && !sf_is_digit(key.ptr[i]) && key.ptr[i] != '_')
            return false;
    return key.len > 0;
}

/* With its punctuation, or invalid_token would count. */
static bool ends_in_id_token(struct sf_str key)
{
    return sf_str_ends(key, "_id_token") || sf_str_ends(key, "-id-token") ||
           sf_str_ends(key, "IdToken");
}

enum sf_key_kind sf_key_kind_of(struct sf_str key)
{
    char room[TAIL];
    struct sf_str tail = key.len < 6 ? SF_NO_STR : normal_tail(key, room);

    if (!may_be_listed(tail))
        return SF_KEY_ORDINARY;
    if (sf_str_index(tail, stepfork_keys) >= 0)
        return SF_KEY_STEPFORK;
    if (sf_str_index(tail, cookie_keys) >= 0)
        return SF_KEY_COOKIE;
    for (size_t i = 0; secret_endings[i]; i++)
        if (sf_str_ends(tail, secret_endings[i]))
            return SF_KEY_SECRET;
    if (sf_str_index(tail, secret_keys) >= 0 || ends_in_id_token(key) ||
        (sf_str_ends(key, "_TOKEN") && sf_is_variable_name(key)))
        return SF_KEY_SECRET;
    return SF_KEY_ORDINARY;
}

bool sf_key_hides(enum sf_redact_level level, struct sf_str key, const struct sf_json *value)
{
    enum sf_key_kind kind = sf_key_kind_of(key);

    if (kind == SF_KEY_ORDINARY || kind == SF_KEY_STEPFORK || level == SF_REDACT_COMPAT)
        return kind == SF_KEY_STEPFORK;
    /* Some HTTP libraries give each header as a list of strings. */
    if (sf_json_text(value).len || sf_json_text(sf_json_at(value, 0)).len)
        return true;
    return kind == SF_KEY_COOKIE && sf_json_count(value) > 0;
}
