# Each test works as an ordinary user, in a home of its own outside the checkout.
# shellcheck disable=SC2034 # the suites use these

load ../helpers

DIST=$(cd "$ROOT" && cd "$SF_BUILD" && pwd)/dist
VERSION=$(sed -n 's/.*SF_VERSION "\(.*\)"/\1/p' "$ROOT/lib/base/version.h")

setup() {
    set -o pipefail
    USER_HOME=$(mktemp -d "${TMPDIR:-/tmp}/sf user.XXXXXX")
    cd "$USER_HOME" || return
    cp "$ROOT/tests/install/main-job" "$ROOT/fixtures/exports/langfuse.json" .
    USER_PATH=/usr/bin:/bin
}

teardown() {
    rm -rf "$USER_HOME"
}

# as_user COMMAND...: with $USER_PATH and none of our variables, and as nobody if we are root.
as_user() {
    local -a become=()
    if [ "$EUID" = 0 ]; then
        chown -R 65534:65534 "$USER_HOME"
        become=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    fi
    "${become[@]}" env -u SF_BIN -u SF_BUILD -u PYTHONPATH -u NODE_PATH -u MAKEFLAGS -u MAKELEVEL -u CC -u CFLAGS \
        HOME="$USER_HOME" PATH="$USER_PATH" "$@"
}

# does_the_main_job PREFIX
does_the_main_job() {
    USER_PATH=$1/bin:$USER_PATH as_user ./main-job
}

# records_from_python PYTHON: through the package alone, with no program on PATH.
records_from_python() {
    as_user "$1" -c '
import sftrace
with sftrace.record("demo", output="api.sftrace"):
    sftrace.trace_tool(name="add")(lambda a, b: a + b)(1, 2)'
    same "$(kinds api.sftrace)" "run_start tool_call tool_result run_end"
}

# has_every_program PREFIX
has_every_program() {
    local folder
    for folder in "$ROOT"/sf "$ROOT"/sf-*/ "$ROOT"/tools/sf-*/; do
        folder=$(basename "$folder")
        same "$(as_user "$1/bin/$folder" --version)" "$folder $VERSION"
    done
}
