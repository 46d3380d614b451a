"""A scripted chat server on loopback.

    with ChatServer(lambda asked: {"label": "good" if "fine" in asked.text else "bad"}) as server:
        LanguageModel("any", server.url)

A script returns the model's reply (a dict or a string), or a `Response` from `completion` or `failure`.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any


@dataclass
class Asked:
    path: str
    headers: Any
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def text(self):
        return self._turns()[-1]["text"]

    @property
    def words(self):
        return self._turns()[-1]["words"]

    @property
    def examples(self):
        """(text, reply) for each like answer."""
        turns = self._turns()
        return [(question["text"], reply) for question, reply in zip(turns[:-1:2], turns[1::2], strict=True)]

    def _turns(self):
        return [json.loads(message["content"]) for message in self.body["messages"][1:]]


@dataclass
class Response:
    status: int
    body: Any  # bytes go as they are
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", refusal=None, tokens=(100, 10)):
    content = json.dumps(content) if isinstance(content, dict) else content
    message = {"role": "assistant", "content": content, "refusal": refusal}
    body = {
        "id": "chatcmpl-0",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
    }
    if tokens:
        body["usage"] = {
            "prompt_tokens": tokens[0],
            "completion_tokens": tokens[1],
            "total_tokens": sum(tokens),
        }
    return Response(200, body)


def failure(status, message="It failed.", code=None, param=None):
    """It asks the client to retry at once, so that no test waits."""
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": code}
    return Response(status, {"error": error}, {"retry-after-ms": "1"})


class ChatServer:
    """`asked` has every request. A script may wait on `closing` to keep its reply back."""

    def __init__(self, script):
        self.script, self.asked, self.closing = script, [], Event()
        self.most_at_once, self._busy, self._lock = 0, 0, Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.respond = self._respond
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def _respond(self, asked):
        with self._lock:
            self.asked.append(asked)
            self._busy += 1
            self.most_at_once = max(self.most_at_once, self._busy)
        try:
            reply = self.script(asked)
        finally:
            with self._lock:
                self._busy -= 1
        return reply if isinstance(reply, Response) else completion(reply)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = self.server.respond(Asked(self.path, self.headers, body))
        content = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **response.headers}
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
