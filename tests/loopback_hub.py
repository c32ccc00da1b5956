"""A Hub on 127.0.0.1 that speaks enough of the protocol for the real client to push and to download."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

USER, TOKEN = "tester", "hf_loopback_test_token"
DROP, SILENCE = "drop", "silence"  # faults, beside any status code
REPO = r"(?P<name>[^/]+/[^/]+?)"


@dataclass
class Repo:
    private: bool = True
    files: dict = field(default_factory=lambda: {".gitattributes": b"*.safetensors filter=lfs\n"})
    commits: int = 0

    @property
    def sha(self):
        return hashlib.sha1(repr((self.commits, sorted(self.files.items()))).encode()).hexdigest()


class Hub(ThreadingHTTPServer):
    """`faults[route]` lists what that route's next requests meet. `seen` lists every request's route."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.blobs, self.faults, self.seen = {}, {}, {}, []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    ROUTES = (
        ("GET", "/api/whoami-v2", "whoami"),
        ("POST", "/api/repos/create", "create"),
        ("POST", "/api/validate-yaml", "validate"),
        ("POST", f"/api/models/{REPO}/preupload/main", "preupload"),
        ("POST", f"/api/models/{REPO}/commit/main", "commit"),
        ("PUT", f"/api/models/{REPO}/settings", "settings"),
        ("GET", f"/api/models/{REPO}/tree/.*", "tree"),
        ("GET", f"/api/models/{REPO}(?:/revision/.+)?", "info"),
        ("POST", rf"/{REPO}\.git/info/lfs/objects/batch", "batch"),
        ("PUT", "/blobs/(?P<oid>.+)", "blob"),
        ("GET HEAD", f"/{REPO}/resolve/[^/]+/(?P<file>.+)", "resolve"),
    )

    def dispatch(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        for methods, pattern, route in self.ROUTES:
            if self.command in methods and (match := re.fullmatch(pattern, urlsplit(self.path).path)):
                self.server.seen.append(route)
                if faults := self.server.faults.get(route):
                    return self.fail(faults.pop(0))
                return self.serve(route, match.groupdict())
        return self.reply(404, {"error": "no such route"})

    do_GET = do_HEAD = do_POST = do_PUT = dispatch

    def fail(self, fault):
        if fault == SILENCE:
            self.server.closing.wait()
        elif fault != DROP:
            self.reply(fault, b"<html>Sorry</html>" if fault >= 500 else {"error": "Refused"})

    def serve(self, route, arguments):
        known = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if "name" in arguments:
            self.name = arguments.pop("name")
            self.repo = self.server.repos.get(self.name)
            if not self.repo or (self.repo.private and not known):
                return self.reply(404 if known else 401, {}, {"X-Error-Code": "RepoNotFound"})
        if not known and route not in ("info", "tree", "resolve", "blob"):
            return self.reply(401, {"error": "Invalid credentials in Authorization header"})
        return getattr(self, route)(**arguments)

    def reply(self, status, content, headers=()):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass

    def whoami(self):
        self.reply(200, {"name": USER})

    def validate(self):
        self.reply(200, {"errors": [], "warnings": []})

    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization'] or USER}/{asked['name']}"
        status = 409 if name in self.server.repos else 200
        self.server.repos.setdefault(name, Repo(asked.get("visibility") == "private"))
        self.reply(status, {"url": f"{self.server.url}/{name}"})

    def settings(self):
        self.repo.private = json.loads(self.body)["visibility"] == "private"
        self.reply(200, {})

    def info(self):
        siblings = [{"rfilename": name, **_large(name, data)} for name, data in self.repo.files.items()]
        about = {"id": self.name, "sha": self.repo.sha, "private": self.repo.private}
        self.reply(200, {**about, "siblings": siblings})

    def tree(self):
        rows = [
            {"path": name, "size": len(data), "oid": _hash(data)} for name, data in self.repo.files.items()
        ]
        asked = urlsplit(self.path).path.split("/", 7)[7:]  # a folder, if one is named
        self.reply(200, [{"type": "file", **row} for row in rows if row["path"].startswith("".join(asked))])

    def preupload(self):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = [{"path": path, "uploadMode": "lfs" if _large(path, b"") else "regular"} for path in paths]
        self.reply(200, {"files": [{**mode, "shouldIgnore": False} for mode in modes]})

    def batch(self):
        objects = json.loads(self.body)["objects"]
        for blob in objects:
            if blob["oid"] not in self.server.blobs:
                blob["actions"] = {"upload": {"href": f"{self.server.url}/blobs/{blob['oid']}"}}
        self.reply(200, {"transfer": "basic", "objects": objects})

    def blob(self, oid):
        if _hash(self.body) != oid:
            return self.reply(400, {"error": "wrong checksum"})
        self.server.blobs[oid] = self.body
        return self.reply(200, {})

    def commit(self):
        header, *changes = map(json.loads, self.body.splitlines())
        if header["value"].get("parentCommit", self.repo.sha) != self.repo.sha:
            return self.reply(412, {"error": "A commit has happened since."})
        for change in changes:
            kind, value = change["key"], change["value"]
            if kind == "deletedFile":
                del self.repo.files[value["path"]]
            elif kind == "lfsFile":
                self.repo.files[value["path"]] = self.server.blobs[value["oid"]]
            else:
                self.repo.files[value["path"]] = base64.b64decode(value["content"])
        self.repo.commits += 1
        address = f"{self.server.url}/{self.name}/commit/{self.repo.sha}"
        return self.reply(200, {"commitUrl": address, "commitOid": self.repo.sha})

    def resolve(self, file):
        content, headers = self.repo.files.get(unquote(file)), {"X-Repo-Commit": self.repo.sha}
        if content is None:
            return self.reply(404, {}, {**headers, "X-Error-Code": "EntryNotFound"})
        return self.reply(200, content, {**headers, "ETag": f'"{_hash(content)}"'})


def _hash(content):
    return hashlib.sha256(content).hexdigest()


def _large(name, content):
    pointer = {"sha256": _hash(content), "size": len(content), "pointerSize": 130}
    return {"lfs": pointer} if name.endswith(".safetensors") else {}
