load helpers

@test "each call is one line, with its role, result and duration" {
    sf_run 0 sf-calls <(whole_run "$(role Clerk)" '{"type":"tool_call","run_id":"r","name":"refund","input":{"amount":450}}' \
        '{"type":"tool_result","name":"refund","output":"ok","duration_ms":12}' | sed '1s/{/{"run_id":"r",/')
    gives 'map({run_id, role, kind, name, input, output, error, duration_ms})' \
        '[{"run_id":"r","role":"Clerk","kind":"tool","name":"refund","input":{"amount":450},"output":"ok","error":null,"duration_ms":12}]'
}

@test "calls come in the order made, unanswered and failed ones too" {
    sf_run 0 sf-calls <(whole_run '{"type":"tool_call","name":"slow","input":1}' \
        '{"type":"tool_call","name":"bad","input":{"password":"FAKE"}}' \
        '{"type":"tool_result","id":"r","name":"bad","status":"error","output":{"ok":false}}' \
        '{"type":"error","parent_id":"r","error_type":"Down","message":"no route"}')
    gives 'map([.name, .answered, .error.error_type])' '[["slow",false,null],["bad",true,"Down"]]'
    lacks "$output" FAKE
}
