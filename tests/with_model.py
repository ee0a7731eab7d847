"""Usage: with_model.py SCRIPT COMMAND...

Run a command with the base URLs pointed at a scripted model. SCRIPT is a Python expression for the
reply, of `request` and its `number`. The heads of the requests that came are left in heads.json.
With MODEL_CERTIFICATE, a PEM file that holds the key too, the model speaks TLS.
"""

import json
import os
import ssl
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fixtures"))
import scripted_model


class Appears:
    """What a Cut can await: a file."""

    def __init__(self, name):
        self.path = Path(name)

    def wait(self, seconds):
        deadline = time.monotonic() + seconds
        while not self.path.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return self.path.exists()


def main(script, *command):
    model = scripted_model.ScriptedModel()
    origin = model.origin
    names = {**vars(scripted_model), "Appears": Appears}
    model.script = lambda request: eval(
        script, {**names, "request": request, "number": len(model.requests)}
    )
    model.handle_error = lambda *connection: None  # some tests hang up on it
    if certificate := os.environ.get("MODEL_CERTIFICATE"):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        model.socket = context.wrap_socket(model.socket, server_side=True)
        origin = origin.replace("http", "https")
    urls = {"OPENAI_BASE_URL": f"{origin}/gateway/v1", "ANTHROPIC_BASE_URL": f"{origin}/gateway"}
    with model:
        status = subprocess.run(command, env={**os.environ, **urls}, check=False).returncode
    Path("heads.json").write_text(json.dumps(model.heads))
    sys.exit(status)


main(*sys.argv[1:])
