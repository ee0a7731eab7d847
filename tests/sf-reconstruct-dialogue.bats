# Tool calls that only the model calls show, as in a run recorded through the proxy.
# shellcheck disable=SC2016 # jq's variables
load helpers

examples='.[0].tools | map_values(.behavior.example_calls | map([.arguments, .response, .count]))'

# events JQ: a run whose events that expression gives, with short names for the APIs' shapes.
events() {
    whole_run "$(jq -cn '
        def request(body): {type: "llm_request", model: "m", input: (body + {sf_endpoint: "/v1/x"})};
        def response(body): {type: "llm_response", output: body};
        def send(messages): request({messages: ([{role: "user", content: "Go"}] + messages)});
        def function($id; $name; $arguments): {$id, type: "function", function: {$name, arguments: ($arguments | tojson)}};
        def asks(calls): {role: "assistant", content: null, tool_calls: [calls]};
        def reply(message): response({choices: [{message: message}]});
        def result($id; $content): {role: "tool", tool_call_id: $id, $content};
        def finished: reply({role: "assistant", content: "Done"});
        '"$1")"
}

@test "Chat Completions: each call is paired by its id, and once, though history repeats it" {
    events 'asks(function("a"; "weather"; {city: "Oslo"}), function("b"; "weather"; {city: "Rome"})) as $one
        | asks(function("c"; "book"; {city: "Rome"})) as $two
        | [$one, result("b"; "{\"sun\":true}"), result("a"; "rain")] as $history
        | send([]), reply($one), send($history), reply($two),
          send($history + [$two, result("c"; "ok")]), finished,
          send($history + [$two, result("c"; "ok"), {role: "assistant", content: "Done"}]), finished' >run.jsonl
    sf_run 0 sf-reconstruct run.jsonl
    gives "$examples" '{"book":[[{"city":"Rome"},"ok",1]],"weather":[[{"city":"Oslo"},"rain",1],[{"city":"Rome"},{"sun":true},1]]}'
    gives '.[0] | [.roles[0].tools, .tools.book.behavior.example_calls[0].places[0].after[0].tool]' '[["book","weather"],"weather"]'
    same "$stderr" ""
    echo "$output" >system.json
    sf_run 0 sf-match system.json --evaluate <run.jsonl
    gives '.[0] | [.right, .wrong, .unavailable]' '[3,0,0]'
}

@test "Anthropic Messages: blocks, a failure, and no tool that the provider ran" {
    events '[{type: "server_tool_use", id: "s", name: "web_search", input: {q: "x"}},
             {type: "tool_use", id: "a", name: "stock", input: {sku: 1}},
             {type: "tool_use", id: "b", name: "stock", input: {sku: 2}}] as $content
        | send([]), response({role: "assistant", $content}),
          send([{role: "assistant", $content}, {role: "user", content: [
              {type: "tool_result", tool_use_id: "a", content: [{type: "text", text: "[4]"}]},
              {type: "tool_result", tool_use_id: "b", content: "no such item", is_error: true}]}])' >run.jsonl
    sf_run 0 sf-reconstruct run.jsonl
    gives '.[0].tools | map_values(.behavior.example_calls | map(.error.message // .response))' '{"stock":[[4],"no such item"]}'
}

@test "Responses: with the history, or with previous_response_id in its place" {
    for history in '[$call]' '[]'; do
        events '{type: "function_call", id: "fc_1", call_id: "a", name: "now", arguments: ""} as $call
            | request({input: "Go"}), response({id: "r1", output: [{type: "reasoning"}, $call]}),
              request({previous_response_id: "r1",
                       input: ('"$history"' + [{type: "function_call_output", call_id: "a", output: "noon"}])})' >run.jsonl
        sf_run 0 sf-reconstruct run.jsonl
        gives "$examples" '{"now":[[{},"noon",1]]}'
    done
}

@test "a model that gives no ids, and a client that makes its own" {
    events 'send([]), reply(asks(function(""; "t"; {n: 1}), function(""; "t"; {n: 2}))),
        send([asks(function("x"; "t"; {n: 1}), function("y"; "t"; {n: 2})), result("y"; "two"), result("x"; "one")])' >own.jsonl
    events 'asks(function(null; "t"; {n: 1}), function(null; "t"; {n: 2})) as $calls
        | send([]), reply($calls), send([$calls, result(null; "one"), result(null; "two")])' >none.jsonl
    sf_run 0 sf-reconstruct own.jsonl none.jsonl
    gives "$examples" '{"t":[[{"n":1},"one",2],[{"n":2},"two",2]]}'
}

@test "an id that comes again gets the new result, even when a request is retried" {
    events 'asks(function("call_0"; "poll"; {})) as $call | [$call, result("call_0"; "busy")] as $history
        | send([]), reply($call), send($history), reply($call), send($history), {type: "error", error_type: "E", message: "429"},
          send($history + [$call, result("call_0"; "ready")])' >run.jsonl
    sf_run 0 sf-reconstruct run.jsonl
    gives "$examples" '{"poll":[[{},"busy",1],[{},"ready",1]]}'
}

@test "conversations side by side do not take each other's results" {
    events 'asks(function("call_0"; "t"; {n: 1})) as $one | asks(function("call_0"; "t"; {n: 2})) as $two
        | send([]), send([]), reply($one), reply($two),
          send([$one, result("call_0"; "one")]), send([$two, result("call_0"; "two")])' >run.jsonl
    sf_run 0 sf-reconstruct run.jsonl
    gives "$examples" '{"t":[[{"n":1},"one",1],[{"n":2},"two",1]]}'
}

@test "history from before the run, and a call that was only asked for, are no calls" {
    events 'send([asks(function("old"; "t"; {})), result("old"; "x")]), reply(asks(function("new"; "t"; {})))' >run.jsonl
    sf_run 0 sf-reconstruct run.jsonl
    gives '.[0].tools' '{}'
}

@test "a run with tool events counts only those, and says what only the proxy saw" {
    events 'asks(function("a"; "hooked"; {}), function("b"; "plain"; {})) as $calls | send([]), reply($calls),
        {type: "tool_call", name: "hooked", input: {}}, {type: "tool_result", name: "hooked", output: 1},
        send([$calls, result("a"; "1"), result("b"; "2")])' >run.jsonl
    sf_run 0 sf-reconstruct run.jsonl
    gives "$examples" '{"hooked":[[{},1,1]],"plain":[]}'
    has "$stderr" "tool 'plain': 1 call(s) that only the proxy saw were left out"
    lacks "$stderr" "'hooked'"
}

@test "secrets in JSON text are redacted once it is decoded" {
    events 'asks(function("a"; "login"; {password: ["FAKE one"]})) as $call
        | send([]), reply($call), send([$call, result("a"; {api_key: {v: "FAKE two"}} | tojson)])' >run.jsonl
    sf_run 0 sf-reconstruct run.jsonl
    gives '.[0].tools.login.behavior.n_calls_observed' 1
    lacks "$output" FAKE
}
