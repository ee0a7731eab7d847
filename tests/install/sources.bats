# Building the last commit as a user would. `make test-release` runs this.

load user

# A stand-in for a machine that lacks HEADER: one of that name that cannot be compiled comes first.
hide_header() {
    install -D /dev/stdin "hidden/$1" <<<'#error absent'
}

@test "the source archive builds and installs, with neither git nor root" {
    tar xf "$DIST/sf-$VERSION.tar.gz" --no-same-owner
    as_user make -s -j"$(nproc)" -C "sf-$VERSION" install PREFIX="$PWD/.local"
    rm -r "sf-$VERSION"
    has_every_program "$PWD/.local"
    does_the_main_job "$PWD/.local"
}

@test "pip installs the package and the programs from a git URL" {
    git clone --quiet --no-hardlinks "$ROOT" repository
    as_user python3 -m venv venv
    as_user venv/bin/pip install --quiet "git+file://${PWD// /%20}/repository"
    rm -rf repository
    has_every_program "$PWD/venv"
    does_the_main_job "$PWD/venv"
    records_from_python venv/bin/python
}

@test "pip names a library that is missing, but goes on without those of sf-proxy" {
    tar xf "$DIST/sf-$VERSION.tar.gz" --no-same-owner
    as_user python3 -m venv venv
    hide_header jq.h
    hide_header curl/curl.h
    sf_run 1 as_user env CPATH="$PWD/hidden" venv/bin/pip install "./sf-$VERSION"
    has "$stderr" "Missing packages, by their Debian names: libjq-dev"
    rm hidden/jq.h
    as_user env CPATH="$PWD/hidden" CFLAGS=-O0 venv/bin/pip install --quiet "./sf-$VERSION"
    [ ! -e venv/bin/sf-proxy ]
    does_the_main_job "$PWD/venv"
}

@test "pip installs the client alone, with no compiler" {
    tar xf "$DIST/sf-$VERSION.tar.gz" --no-same-owner
    as_user python3 -m venv venv
    as_user env CC=false venv/bin/pip install --quiet "./sf-$VERSION/clients/python"
    sf_run 1 as_user venv/bin/python -c 'import sftrace; sftrace.record("a", output="a.sftrace").__enter__()'
    has "$stderr" "put it on PATH, or its folder in SF_BIN"
}
