"""The limits of the HTTP API, each on a server of its own. For `limits.py`."""

import json
import re
import select
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from limit_inputs import MIB, levels, numbered, png
from limit_lab import CAPPED, CAT, SCAN, Attempt, Lab, Outcome, Trial, put

TOKEN = "limits"
BUSY = "503: the server is busy"


class Server:
    def __init__(self, lab: Lab, stack: ExitStack) -> None:
        self.lab, self.stack, self.megabytes = lab, stack, 0.0
        self.process = subprocess.Popen(
            [*CAPPED, lab.program, "serve", "--listen", "127.0.0.1:0", "--threads", "1"],
            cwd=lab.folder,
            env={**lab.environment, "TAGWRIGHT_TOKEN": TOKEN},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        stack.enter_context(self.process)
        stack.callback(self.process.kill)
        if not (link := self.process.stdout and re.search(rb":(\d+)/", self.process.stdout.readline())):
            raise RuntimeError("the server did not start")
        self.address = ("127.0.0.1", int(link[1]))

    def note_peak(self) -> None:
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text()):
            self.megabytes = int(peak[1]) * 1024 / 1e6

    def begin(self, content: bytes) -> socket.socket:
        connection = self.stack.enter_context(socket.create_connection(self.address, self.lab.most_seconds))
        connection.sendall(content)
        return connection

    def send(self, line: str, body: bytes = b"", more: str = "") -> str:
        return answer(self.begin(head(line, len(body), more) + body))

    def post(self, route: str, **fields: object) -> str:
        return self.send(f"POST {route}", json.dumps(fields).encode())


def head(line: str, length: int = 0, more: str = "") -> bytes:
    always = f"Host: localhost\r\nConnection: close\r\nAuthorization: Bearer {TOKEN}"
    return f"{line} HTTP/1.1\r\n{always}\r\nContent-Length: {length}\r\n{more}\r\n".encode()


def answer(connection: socket.socket) -> str:
    with connection.makefile("rb") as stream:
        headers, _, body = stream.read().decode(errors="replace").partition("\r\n\r\n")
    return f"{headers[9:12]}: {body or 'no body'}" if headers else "Closed: no answer"


def is_answered(connection: socket.socket, seconds: float) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLIN)
    return bool(poll.poll(1000 * seconds))


def served(talk: Callable[[Server], str]) -> Attempt:
    def attempt(lab: Lab) -> Outcome:
        with ExitStack() as stack:
            server, start = Server(lab, stack), time.perf_counter()
            text, seconds = talk(server), time.perf_counter() - start
            if server.process.returncode is None:
                server.note_peak()
                text = text if server.send("GET /healthz").startswith("200") else "The server no longer answers"
            return Outcome(text, seconds, server.megabytes)

    return attempt


def asking(line: str, body: bytes = b"", more: str = "") -> Attempt:
    return served(lambda server: server.send(line, body, more))


def only_refusal(connections: list[socket.socket]) -> str:
    answers = Counter(text if not text.startswith("200") else "200" for text in map(answer, connections))
    answers.pop("200", None)
    return next(iter(answers)) if answers.total() == 1 else f"Refusals: {dict(answers)}"


def chunked_photo(server: Server) -> str:
    connection = server.begin(head("POST /v1/suggest").replace(b"Content-Length: 0", b"Transfer-Encoding: chunked"))
    for size in [MIB] * 128 + [1]:
        connection.sendall(b"%x\r\n%s\r\n" % (size, bytes(size)))
    return answer(connection)


def large_bodies(server: Server) -> str:
    unfinished = head("POST /v1/suggest", 128 * MIB) + bytes(127 * MIB)
    *held, last = (server.begin(unfinished) for _ in range(4))
    return "Refused too early" if any(is_answered(connection, 0) for connection in held) else answer(last)


def many_photos(server: Server) -> str:
    # The first keeps the worker busy while the others arrive.
    photos = [png(12_000, 12_000, 12_000)] + [CAT] * 17
    connections = [server.begin(head("POST /v1/suggest", len(photo)) + photo[:-1]) for photo in photos]
    for connection, photo in zip(connections, photos, strict=True):
        connection.sendall(photo[-1:])
        time.sleep(0.002)
    return only_refusal(connections)


def many_requests(server: Server) -> str:
    with server.lab.locked_catalogue():
        connections = [server.begin(head("GET /v1/library")) for _ in range(4 + 257)]
        time.sleep(1)
    return only_refusal(connections)


def long_wait(server: Server) -> str:
    with server.lab.locked_catalogue():
        for _ in range(4):
            is_answered(server.begin(head("GET /v1/library")), 0.05)
        fifth = server.begin(head("GET /v1/library"))
        is_answered(fifth, 35)
    return answer(fifth)


def many_connections(server: Server) -> str:
    oldest, *others = (server.begin(b"GET") for _ in range(513))
    text = answer(oldest)
    return "Closed too many" if any(is_answered(connection, 0) for connection in others) else text


def trickle(connection: socket.socket, server: Server) -> str:
    deadline = time.monotonic() + server.lab.most_seconds
    while not is_answered(connection, 7) and time.monotonic() < deadline:
        connection.sendall(b" ")
    return answer(connection)


def slow_body(server: Server) -> str:
    return trickle(server.begin(head("POST /v1/suggest", MIB)), server)


def stop(server: Server) -> str:
    connection = server.begin(head("POST /v1/suggest", MIB))
    is_answered(connection, 0.5)
    server.note_peak()
    server.process.terminate()
    trickle(connection, server)
    return f"Exit {server.process.wait(5)}: the request is cut short"


def much_feedback(server: Server) -> str:
    handle = json.loads(server.send("POST /v1/suggest", CAT).removeprefix("200: "))["handle"]
    stored = server.post("/v1/feedback", handle=handle, user="ann", rejected=numbered(200))
    return server.post("/v1/feedback", handle=handle, user="ann", rejected=["cat"]) if stored[:3] == "200" else stored


def thumbnail(server: Server) -> str:
    status = server.send("GET /v1/library/photos/1/thumbnail")[:3]
    return f"{status}: the oldest {'stays' if any(server.lab.folder.rglob('old.jpg')) else 'is removed'}"


def sizes() -> Iterator[Trial]:
    photo, too_large = "POST /v1/suggest", "413: the body is larger than the limit of {} MiB".format
    announced = served(lambda server: answer(server.begin(head(photo, 128 * MIB + 1))))
    yield Trial("A photo", "128 MiB", "A byte more, announced", too_large(128), announced)
    yield Trial("", "", "A byte more, in chunks", too_large(128), served(chunked_photo))
    wide = asking(photo, png(250_001, 1, 1))
    yield Trial("", "The [limits of photos](#photos)", "A side of 250,001", r"413: too large: .*limit is \d+", wide)
    yield Trial("A JSON body", "1 MiB", "A byte more", too_large(1), asking("POST /v1/rerank", b" " * (MIB + 1)))
    fields = [(b"other", b"")] * 32 + [(b"photo", CAT)]
    form = b"".join(b'--x\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n' % field for field in fields)
    attempt = asking(photo, form + b"--x--\r\n", "Content-Type: multipart/form-data; boundary=x\r\n")
    yield Trial("Form fields", "Only `photo`", "32 before it", "400: none of the form's first 32 fields", attempt)
    filler = "a" * (65_537 - len(head("GET /healthz", more="X: \r\n")))
    yield Trial("Headers", "64 KiB", "A byte more", "431: no body", asking("GET /healthz", more=f"X: {filler}\r\n"))
    yield Trial("", "100 lines", "101", "431: no body", asking("GET /healthz", more="X: a\r\n" * 97))

    tags, long = "400: the limit is 200 tags of 500 characters and 32 levels", "a" * 501
    yield Trial("Tags in a list", "200", "201", tags, asking(f"GET /v1/related?given={','.join(numbered(201))}"))
    yield Trial("A tag", "500 characters", "501", tags, asking(f"GET /v1/related?given={long}"))
    yield Trial("", "32 levels", "33", tags, asking(f"GET /v1/related?given={levels(33).replace('|', '%7C')}"))
    kept = "A user's accepted, or rejected, tags of one photo"
    yield Trial(kept, "200", "One more, in a second request", "400: the photo has 200 tags", served(much_feedback))
    text = "400: more than 500 characters"
    yield Trial("A user's name, or a text", "500 characters", "A name of 501", text, asking(f"DELETE /v1/users/{long}"))
    yield Trial("", "", "A text of 501 to embed", text, asking(f"GET /v1/embed?text={long}"))
    yield Trial("", "", "A prefix of 501 to complete", text, asking(f"GET /v1/complete?prefix={long}"))
    yield Trial("Hits", "1,000", "1,001", "400: top is at most 1,?000", asking("GET /v1/library/photos?top=1001"))
    full = (SCAN, put("catalog-cache/thumbnails/old.jpg", b"", 1024 * MIB))
    yield Trial("Cached thumbnails", "1 GiB", "One more", "200: the oldest is removed", served(thumbnail), full)


def load() -> Iterator[Trial]:
    bodies = "512 MiB, of which none may hold more than it leaves free"
    yield Trial("All bodies in memory", bodies, "Four of 127 MiB", BUSY, served(large_bodies))
    yield Trial("Photos that wait", "16 for each thread", "17", BUSY, served(many_photos), most_seconds=60)
    yield Trial("Other requests that wait", "256 of each kind", "257", BUSY, served(many_requests))
    yield Trial("Waiting for a worker", "30 s", "All are held up for 35 s", BUSY, served(long_wait), waits=30)
    closed, slow = "Closed: no answer", "408: the body came too slowly"
    oldest = "513; the first has kept the server waiting longest"
    yield Trial("Connections", "512", oldest, closed, served(many_connections))

    def silent_after(content: bytes) -> Attempt:
        return served(lambda server: answer(server.begin(content)))

    yield Trial("Headers' time, or an idle connection", "10 s", "Half a line", closed, silent_after(b"GET"), waits=10)
    yield Trial("A pause in a body", "10 s", "Silence", slow, silent_after(head("POST /v1/suggest", 1)), waits=10)
    yield Trial("A body's time", "120 s", "A byte every 7 s", slow, served(slow_body), waits=120)
    yield Trial("Requests at a stop", "20 s", "A body that goes on", "Exit 0: .*cut short", served(stop), waits=20)
