"""A stand-in language model, for the faults and the good answers that SmolLM2 will not give."""

import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GOOD = {
    "SNB": "SNB is extremely below the mean.",
    "Facial_angle": "The facial angle is low.",
    "synthesis": "Both angles are low, so the jaw is set back.",
    "mandible": "RETROGNATHIC",
}
DISSENTING = {  # true of an SNB of 70 and a facial angle of 85, on a film
    "SNB": "SNB is extremely below the mean.",
    "Facial_angle": "The facial angle is within normal limits.",
    "synthesis": "The facial angle outweighs SNB, so the mandible is normal.",
    "mandible": "NORMAL",
}
NONSENSE = dict.fromkeys(GOOD, "Blorf wug zibble quang.") | {"mandible": "NORMAL"}
LOW = {"SNB": 71, "Facial_angle": 81}


def chunk(content, finish=None):
    choice = {"delta": {"content": content}, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]})}\n\n"


def says(reply, finish="stop"):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return [
        *(chunk(text[i : i + 7]) for i in range(0, len(text), 7)),
        chunk(None, finish),
        "data: [DONE]\n\n",
    ]


def truthful(request, label=None):
    """A reply that passes the checks. Its label is by SNB alone, unless one is given."""
    lines = request["messages"][1]["content"].splitlines()[1:]
    far = re.match(r"SNB is (?:moderately|considerably|extremely) (\w+)", lines[0])
    label = label or {"below": "RETROGNATHIC", "above": "PROGNATHIC"}.get(far and far[1], "NORMAL")
    steps = dict(zip(("SNB", "Facial_angle", "Co_Gn"), lines, strict=False))
    return says(steps | {"synthesis": " ".join(lines), "mandible": label})


@contextlib.contextmanager
def scripted(script, status=200):
    """`script` is the pieces to send, or makes them from the request. An Event is waited for."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            server.requests.append(request)
            self.send_response(status)
            self.end_headers()
            with contextlib.suppress(OSError):
                for piece in script(request) if callable(script) else script:
                    if isinstance(piece, threading.Event):
                        piece.wait(30)
                    else:
                        self.wfile.write(piece.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
