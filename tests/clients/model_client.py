"""A model client with no SDK, for the agents of the bats suites."""

import http.client
import json
import os
from urllib.parse import urlsplit

KEY = "k3y-0f-the-user"


def send(path, body, timeout=20):
    """Post to a path below the base URL of its provider, and return the response."""
    is_anthropic = "messages" in path
    url = urlsplit(os.environ["ANTHROPIC_BASE_URL" if is_anthropic else "OPENAI_BASE_URL"])
    connection = http.client.HTTPConnection(url.netloc, timeout=timeout)
    data = body if isinstance(body, str) else json.dumps(body)
    headers = {"Authorization": f"Bearer {KEY}", "Cookie": "jar=0fc00k1e5"}
    connection.request("POST", url.path + path, data, headers)
    return connection.getresponse()


def request(text, **more):
    return {"model": "small-1", "messages": [{"role": "user", "content": text}], **more}


def chat(messages, **more):
    """The assistant's message."""
    response = send("/chat/completions", {"model": "small-1", "messages": messages, **more})
    body = json.load(response)
    if response.status != 200:
        raise RuntimeError(f"{response.status} {body['error']['message']}")
    return body["choices"][0]["message"]


def ask(text):
    return chat([{"role": "user", "content": text}])["content"]


def loop(question, tools, prompt="You help."):
    """Run the tools that the model asks for, until it answers."""
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": question}]
    while (reply := chat(messages)).get("tool_calls"):
        messages.append(reply)
        for call in reply["tool_calls"][:: -1 if os.environ.get("BACKWARDS") else 1]:
            function = call["function"]
            result = tools[function["name"]](**json.loads(function["arguments"]))
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)}
            )
    return reply["content"]


def effect():
    with open("effects", "a") as effects:
        print("x", file=effects)
