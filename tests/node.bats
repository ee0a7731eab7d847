load helpers

AGENT=$ROOT/tests/clients/node_agent.js

@test "a Node agent records and replays its tools, failures, models, roles and children" {
    sf_run 0 sf-record -o run.sftrace --input '{"item":"milk"}' -- node "$AGENT"
    gives '.[0].caught' '[true,"E_STOCK"]'
    sf_run 0 sf-calls run.sftrace
    gives 'map([.name, .nested])' '[["price",false],["child",true],["price",false],["m",false]]'
    gives '.[0] | [.role, .input]' '["clerk",{"item":"milk"}]'
    sf_run 0 sf-replay run.sftrace -- node "$AGENT"
    gives '.[0].verdict' '"matched"'
    effects 2
    ITEM=tea sf_run 1 sf-replay run.sftrace -- node "$AGENT"
    has "$stderr" "ReplayError: call #1"
    effects 2
}

@test "what JSON would lose is refused" {
    ITEM=odd sf_run 0 sf-record -o run.sftrace -- node "$AGENT"
    has "$output" "TypeError: cannot serialize Map"
}

@test "without a session the hooks call through, and with a dead one no tool runs" {
    NODE_PATH=$(dirname "$(command -v sf)")/../share/sf/node
    export NODE_PATH
    SF_SOCKET=$PWD/gone sf_run 0 node "$AGENT"
    has "$output" SessionError
    effects 0
    sf_run 0 node "$AGENT"
    gives '.[0].reply' '"fine"'
}
