/* sf-keygen: a key pair for signing bundles. */
#include <unistd.h>

#include "base/cli.h"
#include "base/file.h"
#include "base/minisign.h"
#include "base/text.h"
#include "json/json.h"

struct key_files {
    const char *secret_path, *public_path;
    struct sf_buf secret_text, public_text;
    struct sf_key_name name;
};

static void make_keys(struct key_files *files)
{
    struct sf_public_key public_key;
    struct sf_secret_key secret_key;

    sf_key_pair_make(&public_key, &secret_key);
    sf_public_key_write(&files->public_text, &public_key);
    sf_secret_key_write(&files->secret_text, &secret_key);
    sodium_memzero(&secret_key, sizeof(secret_key));
    files->name = sf_key_name(public_key.id);
}

/* The secret half comes first, since the public one can be made from it again. */
static int write_keys(const struct key_files *files, struct sf_err *err)
{
    if (sf_file_create(files->secret_path, sf_buf_str(&files->secret_text), 0600, err) < 0)
        return -1;
    if (sf_file_create(files->public_path, sf_buf_str(&files->public_text), 0666, err) == 0)
        return 0;
    unlink(files->secret_path);
    return -1;
}

static void report(struct sf_cli *cli, const struct key_files *files, bool wants_text)
{
    struct sf_buf *out = &cli->out.buf;
    struct sf_json *line = sf_json_object(&cli->arena);

    if (wants_text) {
        sf_text_line(out, "Made the key %s.", files->name.text);
        sf_text_line(out, "  %s signs (sf hash --sign). Keep it out of your repository.",
                     files->secret_path);
        sf_text_line(out, "  %s checks (sf validate --public-key). Share it.", files->public_path);
        return;
    }
    sf_json_set_cstring(&cli->arena, line, "key_id", files->name.text);
    sf_json_set_cstring(&cli->arena, line, "secret_key", files->secret_path);
    sf_json_set_cstring(&cli->arena, line, "public_key", files->public_path);
    sf_json_write_line(out, line);
}

static int generate(struct sf_cli *cli, bool wants_text, struct sf_err *err)
{
    struct sf_str stem = sf_str_of(cli->operands.count ? cli->operands.items[0] : "sf");

    if (cli->operands.count > 1 || !*sf_path_name(stem.ptr))
        return sf_usage(err, "give one name for the two files, such as keys/release");
    if (sf_str_ends(stem, ".key") || sf_str_ends(stem, ".pub"))
        stem.len -= strlen(".key");
    if (sf_folder_make(sf_path_folder(&cli->arena, stem.ptr), err) < 0)
        return -1;

    struct key_files files = {
        .secret_path = sf_arena_printf(&cli->arena, "%.*s.key", SF_FMT(stem)),
        .public_path = sf_arena_printf(&cli->arena, "%.*s.pub", SF_FMT(stem)),
    };
    make_keys(&files);

    int rc = write_keys(&files, err);
    if (rc == 0)
        report(cli, &files, wants_text);
    sf_buf_release(&files.secret_text);
    sf_buf_release(&files.public_text);
    return rc;
}

int main(int argc, char **argv)
{
    bool wants_text = false;
    const struct sf_option table[] = {
        {"text", NULL, "say what was written, for people", .flag = &wants_text},
        {0},
    };
    struct sf_cli cli = {
        .name = "sf-keygen",
        .usage = "[OPTION...] [NAME]",
        .summary = "Write a key pair in minisign's format, as NAME.key and NAME.pub.\n"
                   "NAME is sf by default. A file that exists is never replaced.",
        .example = "sf-keygen release\n"
                   "sf-hash --sign release.key --seal signed.sftrace run.sftrace\n"
                   "sf-validate --public-key release.pub --text signed.sftrace",
        .options = table,
    };
    struct sf_err err = {0};
    int result = sf_cli_parse(&cli, argc, argv, &err) < 0 ? -1 : generate(&cli, wants_text, &err);

    return sf_cli_finish(&cli, result, &err);
}
