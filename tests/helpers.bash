# Loaded by every suite. Each test runs in its own empty folder, with the built programs on PATH.
# shellcheck disable=SC2034 # the suites use these

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
STREAMS=$ROOT/fixtures/streams
BUNDLES=$ROOT/fixtures/bundles
ORDER=$BUNDLES/order.sftrace
PATH=${SF_BIN:-$ROOT/build/bin}:$PATH
stderr=

setup() {
    set -o pipefail
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
    export SOURCE_DATE_EPOCH=1767225600
}

# sf_run STATUS COMMAND...: run it, keeping $output and $stderr apart, and require that status.
sf_run() {
    local wanted=$1
    shift
    run "-$wanted" --separate-stderr "$@"
}

# has TEXT PART
has() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\nin: %s\n' "$2" "$1"
        return 1
    }
}

# lacks TEXT PART
lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'expected not to find: %s\nin: %s\n' "$2" "$1"
        return 1
    }
}

# same GOT WANTED
same() {
    [[ $1 == "$2" ]] || {
        printf 'got:    %s\nwanted: %s\n' "$1" "$2"
        return 1
    }
}

# gives FILTER WANTED: jq over all the records in $output, as one array.
gives() {
    same "$(jq -cs "$1" <<<"$output")" "$2"
}

# copy_order [NAME]: a copy of the order bundle to change.
copy_order() {
    cp -R "$ORDER" "${1:-run.sftrace}"
}

# edit FILE FILTER: rewrite a file through jq.
edit() {
    jq -c "$2" "$1" >edited.tmp
    mv edited.tmp "$1"
}

# order_events FILTER: the order bundle's events through jq, without the hashes that jq would break.
order_events() {
    jq -c "del(.input_hash, .output_hash) | $1" "$ORDER/events.jsonl"
}

# whole_run EVENT...: those lines between a run_start and a run_end.
whole_run() {
    printf '%s\n' '{"type":"run_start"}' "$@" '{"type":"run_end","run_status":"completed"}'
}

# called NAME ARGUMENTS RESULT: a tool call and its result.
called() {
    printf '{"type":"tool_call","name":"%s","input":%s}\n' "$1" "$2"
    printf '{"type":"tool_result","name":"%s","output":%s}\n' "$1" "$3"
}

# role NAME [PARENT]: a role event whose id is its name.
role() {
    jq -cn --arg name "$1" --arg parent "${2:-}" \
        '{type: "state_change", id: $name, key: "role", after: $name}
         + if $parent == "" then {} else {parent_id: $parent} end'
}

# wait_until COMMAND...: poll for up to 20 seconds.
wait_until() {
    local tries
    for ((tries = 0; tries < 400; tries++)); do
        "$@" && return
        sleep 0.05
    done
    return 1
}
