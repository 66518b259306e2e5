"""A loopback proxy that gives the real test registry a hosted service's habits.

The habits are read from each service's documentation or source. No test talks to the services.
"""

import base64
import http.client
import json
import re
import secrets
import shutil
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

USER, PASSWORD = "robot", "service-password-52e0"

_ROUTE = re.compile(r"/v2/(?P<name>.+?)/(?P<kind>manifests|blobs|tags)/(?P<rest>.*)")
_KNOWN_TYPE = re.compile(r"application/vnd\.(oci\.image|docker)\.")
_HOP = ("connection", "transfer-encoding", "content-length", "authorization", "date", "server")


@dataclass(frozen=True)
class Habits:
    tokens: bool = True  # or else a password with every request
    page: int = 1000
    order: str = "name"  # of a tag list; or "age"; or "own", which takes only its own page tokens
    deletes: tuple = ("tag", "digest")  # "untagged": by digest, once no tag names it
    delete_right: str = "delete"
    checks_types: bool = False
    hides_absent: bool = False  # 401 for a repository that nobody has asked to push to
    must_exist: bool = False
    mounts: bool = True
    redirects: bool = True
    refuses_every: int = 0  # that many requests, with a brief 429 or 5xx


SERVICES = {
    "ghcr": Habits(order="age", deletes=(), refuses_every=7),
    "hub": Habits(deletes=("untagged",), hides_absent=True),
    "gitlab": Habits(checks_types=True),
    "harbor": Habits(deletes=("digest",), redirects=False),
    "quay": Habits(page=100, delete_right="push", checks_types=True, hides_absent=True),
    "ecr": Habits(tokens=False, order="own", must_exist=True, mounts=False),
}


class Service:
    def __init__(self, habits, registry):
        self.habits, self.registry = habits, registry
        self.address = self.storage_address = self.scheme = None
        self.password = PASSWORD
        self.requests = []  # (method, path), with those for tokens and to the storage host
        self.created = set()
        self.born = {}  # by repository, its tags in the order of their first push
        self.rights = {}  # by token
        self.before = lambda method, path: None  # may return an answer, to give in its place

    @property
    def pulls(self):
        """What Docker Hub would count."""
        return sum(method == "GET" and "/manifests/" in path for method, path in self.requests)

    def login(self, path):
        auth = base64.b64encode(f"{USER}:{self.password}".encode()).decode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"auths": {self.address: {"auth": auth}}}))

    def answer(self, method, path, headers, body):
        url, every = urlsplit(path), self.habits.refuses_every
        query, route = parse_qs(url.query), _ROUTE.fullmatch(url.path)
        if early := self.before(method, path):
            return early
        if every and len(self.requests) % every == 0:
            status = (429, 502, 503)[len(self.requests) // every % 3]
            return refusal(status, "TOOMANYREQUESTS", **{"Retry-After": "0"})
        if url.path == "/token":
            return self._token(headers, query.get("scope", []))
        if denied := self._deny(method, route and route["name"], headers):
            return denied
        return route and self._habit(method, *route.groups(), query, headers, body)

    def _knows(self, headers):
        pair = base64.b64encode(f"{USER}:{self.password}".encode()).decode()
        return headers.get("Authorization") == f"Basic {pair}"

    def _token(self, headers, scopes):
        if not self._knows(headers):
            return refusal(401, "UNAUTHORIZED")
        token, rights = secrets.token_hex(8), set()
        for scope in scopes:
            _, name, actions = scope.split(":")
            if "delete" in actions and self.habits.delete_right != "delete":
                return refusal(400, "INVALID_REQUEST")
            if "push" in actions:
                self.created.add(name)
            if name in self.created or not self.habits.hides_absent:
                rights |= {(name, action) for action in actions.split(",")}
        self.rights[f"Bearer {token}"] = rights
        return 200, {}, json.dumps({"token": token}).encode()

    def _deny(self, method, name, headers):
        given = headers.get("Authorization")
        if not self.habits.tokens:
            if given:
                return None if self._knows(headers) else refusal(403, "DENIED")
            return refusal(401, "DENIED", **{"WWW-Authenticate": 'Basic realm="registry"'})
        needed = {"GET": "pull", "HEAD": "pull", "DELETE": self.habits.delete_right}
        right = needed.get(method, "push")
        if given in self.rights and (not name or (name, right) in self.rights[given]):
            return None
        challenge = f'Bearer realm="{self.scheme}://{self.address}/token",service="test"'
        challenge += f',scope="repository:{name}:{right}"' * bool(name)
        return refusal(401, "UNAUTHORIZED", **{"WWW-Authenticate": challenge})

    def _habit(self, method, name, kind, rest, query, headers, body):
        if self.habits.must_exist and name not in self.created:
            return refusal(404, "NAME_UNKNOWN")
        if kind == "tags":
            return self._list(name, query)
        if method == "DELETE":
            return self._delete(name, rest)
        if kind == "manifests" and method == "PUT":
            return self._receive(name, rest, json.loads(body))
        if "mount" in query and not self.habits.mounts:
            return self.forward(method, f"/v2/{name}/blobs/uploads/", headers, body)
        if kind == "blobs" and method == "GET" and self.habits.redirects:
            where = f"{self.scheme}://{self.storage_address}/v2/{name}/blobs/{rest}"
            return 307, {"Location": where}, b""
        return None

    def _receive(self, name, tag, manifest):
        parts = [manifest.get("config"), *manifest.get("layers", ())]
        kinds = [manifest.get("artifactType"), *(part["mediaType"] for part in parts if part)]
        for kind in filter(None, kinds):
            if self.habits.checks_types and not _KNOWN_TYPE.match(kind):
                return refusal(400, "MANIFEST_INVALID", detail=f"unknown media type: {kind}")
        self.born.setdefault(name, {}).setdefault(tag, len(self.born[name]))
        return None

    def _tags(self, name):
        return self.registry.storage / "docker/registry/v2/repositories" / name / "_manifests/tags"

    def _list(self, name, query):
        tags = sorted(link.parts[-3] for link in self._tags(name).glob("*/current/link"))
        last = query.get("last", [""])[0]
        if self.habits.order == "name":
            tags = [tag for tag in tags if tag > last]
        else:
            born = self.born.get(name, {})
            tags.sort(key=(lambda tag: born.get(tag, 0)) if self.habits.order == "age" else hash)
            if last and self.habits.order == "own" and not last.startswith("token-"):
                return refusal(400, "UNSUPPORTED")
            tags = tags[tags.index(last.removeprefix("token-")) + 1 :] if last else tags
        size = min(self.habits.page, int(query.get("n", [100])[0]))
        headers = {}
        if len(tags) > size:
            token = "token-" * (self.habits.order == "own") + tags[size - 1]
            headers["Link"] = f'</v2/{name}/tags/list?n={size}&last={token}>; rel="next"'
        return 200, headers, json.dumps({"name": name, "tags": tags[:size]}).encode()

    def _delete(self, name, reference):
        allowed = self.habits.deletes
        if ":" not in reference and "tag" in allowed:  # which the real registry cannot do
            shutil.rmtree(self._tags(name) / reference)
            return 202, {}, b""
        if ":" in reference and "untagged" in allowed:
            named = (link.read_text() for link in self._tags(name).glob("*/current/link"))
            return refusal(403, "DENIED") if reference in named else None
        return None if ":" in reference and "digest" in allowed else refusal(405, "UNSUPPORTED")

    def forward(self, method, path, headers, body):
        kept = {name: value for name, value in headers.items() if name.lower() not in _HOP}
        connection = http.client.HTTPConnection(self.registry.address)
        try:
            connection.request(method, path, body, kept | {"X-Forwarded-Proto": self.scheme})
            response = connection.getresponse()
            return response.status, dict(response.getheaders()), response.read()
        finally:
            connection.close()


def refusal(status, code, detail=None, **headers):
    error = {"code": code, "message": code.lower().replace("_", " "), "detail": detail}
    return (
        status,
        {"Content-Type": "application/json", **headers},
        json.dumps({"errors": [error]}).encode(),
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        service, request = (
            self.server.service,
            (self.command, self.path, self.headers, self._body()),
        )
        service.requests.append(request[:2])
        if self.server.is_storage:  # like S3, it refuses a request that is signed twice
            answer = refusal(400, "SIGNED_TWICE") if "Authorization" in self.headers else None
        else:
            answer = service.answer(*request)
        status, headers, body = answer or service.forward(*request)
        self.send_response(status)
        for name, value in headers.items():
            if name.lower() not in _HOP:
                self.send_header(name, value)
        self.send_header("Content-Length", headers.get("Content-Length", len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def _body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while not chunks or chunks[-1]:
            chunks.append(self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2])
        return b"".join(chunks)

    def handle(self):
        # A client tries TLS first on loopback, and must not be left waiting for a line's end.
        if self.rfile.peek(1)[:1] == b"\x16":
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        else:
            super().handle()

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(habits, registry, tls=None):
    """`registry` is a running one. `tls` is a server's SSLContext."""
    service = Service(habits, registry)
    service.scheme = "https" if tls else "http"
    with ExitStack() as stack:
        for name in ("address", "storage_address"):
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
            server.service, server.is_storage = service, name != "address"
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            # To an engine, another port alone does not make another host.
            host = "localhost" if server.is_storage and not tls else "127.0.0.1"
            setattr(service, name, f"{host}:{server.server_port}")
        yield service
