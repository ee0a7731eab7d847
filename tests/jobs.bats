# shellcheck disable=SC2016 # the variables are jq's
load helpers

# Large enough for threads: 40 runs of 200 events, two at a time, one with a secret that comes back.
setup_file() {
    export SOURCE_DATE_EPOCH=1767225600 LARGE=$BATS_FILE_TMPDIR/runs.jsonl ONE=$BATS_FILE_TMPDIR/one.sftrace
    jq -cn 'range(20) as $pair | range(200) as $step | ("a", "b") | {run_id: "\(.)\($pair)"} +
        if $step == 0 then {type: "run_start"}
        elif $step == 199 then {type: "run_end", run_status: "completed"}
        else {type: "state_change", after: {text: "a \"line\"\nfür \($step) hunter2hunter2", sum: ($step / 7),
            (if $step == 150 and $pair == 19 then "password" else "word" end): "hunter2hunter2"}} end' >"$LARGE"
    jq -c 'del(.run_id) | select(.type == "state_change")' "$LARGE" | sf-hash --partial --seal "$ONE"
}

# agrees STATUS COMMAND...: it prints the same with any number of threads.
agrees() {
    local wanted=$1 jobs status
    shift
    for jobs in 1 2 7; do
        status=0
        "$@" --jobs $jobs >"out.$jobs" 2>"err.$jobs" || status=$?
        same $status "$wanted"
        cmp out.1 "out.$jobs"
        cmp err.1 "err.$jobs"
    done
}

@test "a large stream gives the same with any number of threads, and from a pipe" {
    agrees 0 sf-validate "$LARGE"
    cmp out.1 "$LARGE"
    agrees 0 sf-hash "$LARGE"
    sf-hash < <(cat "$LARGE") | cmp - out.1
    same "$(grep -c REDACTED out.1)" 98
}

@test "so does one with manifests, a byte order mark, CRLF, blank lines and no last newline" {
    sf-hash --seal-into runs "$LARGE" >/dev/null
    sf-cat runs >plain.jsonl
    { printf '\xEF\xBB\xBF' && sed 's/$/\r\n/' plain.jsonl | head -c -3; } >windows.jsonl
    agrees 0 sf-validate --verify-integrity windows.jsonl
    cmp out.1 plain.jsonl
}

@test "a record on many lines, or two on one, is read wherever it comes, and lines are still counted" {
    { sed -n 1,5000p "$LARGE" && sed -n 5001p "$LARGE" | jq . && sed '1,5001d; 6000{N;s/\n/ /}' "$LARGE"; } >mixed.jsonl
    agrees 0 sf-validate mixed.jsonl
    cmp out.1 "$LARGE"
    echo '{"type":"lunch"}' >>mixed.jsonl
    agrees 2 sf-validate mixed.jsonl
    has "$(cat err.1)" "mixed.jsonl:$(wc -l <mixed.jsonl): unknown event type"
}

@test "a fault far into a stream has its line, and all that came before it is passed on" {
    for change in '2 s/.$//' '2 s/type/tpye/' '1 s/.*/{"sf_error":"usage"}/' '1 s/"run_id":"[^"]*"/"run_id":"a0"/'; do
        sed "7000${change#* }" "$LARGE" >bad.jsonl
        agrees "${change%% *}" sf-hash bad.jsonl
        has "$(cat err.1)" bad.jsonl:7000:
        same "$(wc -l <out.1)" 7000
    done
}

@test "a large bundle is verified and sealed the same with any number of threads" {
    agrees 0 sf-validate --partial --verify-integrity "$ONE"
    for jobs in 1 3; do
        sf-hash --partial --jobs $jobs --seal $jobs.sftrace "$ONE"
        diff -r "$ONE" $jobs.sftrace
    done
    sed -i '7000s/line/lime/' 1.sftrace/events.jsonl
    agrees 1 sf-validate --partial --verify-integrity --report 1.sftrace
    same "$(jq -cs 'map([.code, .line])[:2]' out.1)" '[["payload_hash_mismatch",7000],["integrity_mismatch",null]]'
    sed -i '7500s/.*//' 1.sftrace/events.jsonl
    agrees 2 sf-validate --report 1.sftrace
    same "$(jq -cs '.[0] | [.code, .line]' out.1)" '["invalid_json",7500]'
}

@test "many bundles are reported in order, with each one's own fault" {
    for number in $(seq 100 199); do
        cp -R "$ORDER" "$number.sftrace"
    done
    echo >>120.sftrace/redactions.json
    rm 140.sftrace/integrity.json 160.sftrace/manifest.json
    ln -sf "$ORDER/events.jsonl" 180.sftrace/events.jsonl
    agrees 2 sf-validate --verify-integrity --report .
    same "$(jq -cs 'map(.code // empty)' out.1)" '["integrity_mismatch","integrity_unverified","missing_file","missing_file"]'
    same "$(jq -r 'select(has("valid")) | .path' out.1)" "$(printf '%s\n' ./*.sftrace)"
}

@test "very large records are not all held at once" {
    { printf '{"type":"state_change","after":"' && head -c 9M /dev/zero | tr '\0' x && echo '"}'; } >line
    cat line line line line line line line line line line line line >huge.jsonl
    ASAN_OPTIONS=quarantine_size_mb=0 python3 -c '
import resource, subprocess
subprocess.run("sf-validate --partial --report --jobs 8 huge.jsonl".split(), check=True)
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 80 * 1024'
}
