"""A model on loopback that speaks Chat Completions and says what its script says."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def call(name, **arguments):
    """A script's way to ask for a tool. Any string is a plain reply."""
    return {"name": name, "arguments": json.dumps(arguments)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        number = len(self.server.requests)
        reply = self.server.script(request)
        message = {"role": "assistant", "content": reply}
        if isinstance(reply, dict):
            tool_call = {"id": f"call_{number}", "type": "function", "function": reply}
            message.update(content=None, tool_calls=[tool_call])
        finish = "tool_calls" if isinstance(reply, dict) else "stop"
        body = {
            "id": f"chatcmpl-{number}",
            "object": "chat.completion",
            "created": number,
            "model": request["model"],
            "choices": [{"index": 0, "finish_reason": finish, "message": message}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12},
        }
        data = json.dumps(body).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.script = lambda request: "ok"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
