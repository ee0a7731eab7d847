#include "signing.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"

static const char *get_password(void)
{
    const char *password = getenv("SF_KEY_PASSWORD");

    if (password)
        return password;

    /* Without a terminal, getpass would read stdin, which holds the run. */
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return NULL;
    close(terminal);
    return getpass("Password of the key: ");
}

int load_signing_key(struct sf_secret_key *key, const char *path, struct sf_err *err)
{
    struct sf_arena arena = {0};
    struct sf_str text;

    /* A message would show what was given, and a log would keep it. */
    if (sf_str_starts(sf_str_of(path), "untrusted comment:") ||
        (sf_str_starts(sf_str_of(path), "RW") && !sf_path_exists(path)))
        return sf_invalid(err, "usage", "--sign takes the path of a key's file, not the key");

    int rc = sf_file_read(&arena, path, &text, err);
    if (rc == 0) {
        rc = sf_secret_key_parse(key, text, get_password, err) < 0 ? sf_err_at(err, path, 0) : 0;
        sodium_memzero((void *)text.ptr, text.len);
    }
    sf_arena_release(&arena);
    return rc;
}
