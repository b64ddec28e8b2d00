"""A loopback LangSmith for the real SDK: it records runs and serves the prompt hub.

with FakeLangSmith() as langsmith:
    start_workers(env=os.environ | langsmith.env)
    ...
    root = langsmith.wait_for_trace()
"""

import hashlib
import json
import re
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "test-langsmith-key"
TENANT = "11111111-1111-4111-8111-111111111111"
PROJECT_ID = "22222222-2222-4222-8222-222222222222"
CREATED = "2026-01-01T00:00:00Z"
RUN_TYPES = {"chain", "llm", "tool", "prompt", "retriever", "embedding", "parser"}


class Refused(Exception):
    def __init__(self, status, detail=""):
        self.status, self.detail = status, detail


class FakeLangSmith:
    def __init__(self):
        self.runs = {}
        """By id, with patches applied."""
        self.repos = {}
        """By name: {"tags", "commits" (oldest first), "commit_tags"}."""
        self.requests = []
        """(method, path, body), as received."""
        self.refused = []
        self.fail_with = None
        """Answer every request with this status."""
        self.hanging = False
        """Accept requests and never answer."""
        self._projects = set()
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.socket.listen(128)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def env(self):
        """Turns tracing on. Add LANGSMITH_PROMPTS=true for the hub."""
        return {
            "LANGSMITH_ENDPOINT": self.url,
            "LANGSMITH_API_KEY": KEY,
            "LANGSMITH_PROJECT": "chartfleet-test",
            "LANGSMITH_TRACING": "true",
        }

    @property
    def received(self):
        """Every byte that arrived, to search for what must not."""
        return "\n".join(f"{path} {body.decode()}" for _, path, body in list(self.requests))

    def wait_until(self, condition, timeout=60):
        with self._changed:
            found = self._changed.wait_for(condition, timeout)
        assert found, f"LangSmith holds {[run['name'] for run in self.runs.values()]}, refused {self.refused}"
        return found

    def wait_for_trace(self, spans=1):
        """The root of a trace of at least `spans` runs, all of them ended and with their parents present."""

        def complete(root):
            trace = [run for run in self.runs.values() if run["trace_id"] == root["id"]]
            parents = all(run["parent_run_id"] in self.runs for run in trace if run is not root)
            return len(trace) >= spans and parents and all(run.get("end_time") for run in trace)

        return self.wait_until(lambda: next(filter(complete, self.children(None)), None))

    def children(self, run):
        below = [
            each for each in list(self.runs.values()) if each.get("parent_run_id") == (run and run["id"])
        ]
        return sorted(below, key=lambda each: each["dotted_order"])

    def tree(self, run):
        """(name, [subtrees in order of start])."""
        return (run["name"], [self.tree(child) for child in self.children(run)])

    def named(self, name):
        return [run for run in list(self.runs.values()) if run["name"] == name]

    def commit(self, name, manifest, *, production=False, tags=("chartfleet",)):
        """Save a commit, as a person does in the web app."""
        repo = self.repos.setdefault(name, {"tags": list(tags), "commits": [], "commit_tags": {}})
        digest = hashlib.sha256(json.dumps([manifest, len(repo["commits"])]).encode()).hexdigest()
        repo["commits"].append({"id": str(uuid.uuid4()), "commit_hash": digest, "manifest": manifest})
        if production:
            self.promote(name)
        return repo["commits"][-1]

    def promote(self, name):
        self.repos[name]["commit_tags"]["production"] = self.repos[name]["commits"][-1]["id"]

    def answer(self, method, target, key, body):
        with self._changed:
            self.requests.append((method, target, body))
            self._changed.notify_all()
        if self.hanging:
            self._closing.wait()
        with self._changed:
            try:
                if self.fail_with or key != KEY:
                    raise Refused(self.fail_with or 401, body.decode())
                url = urlsplit(target)
                parts = url.path.strip("/").split("/")
                return 200, self._route(method, parts, dict(parse_qsl(url.query)), json.loads(body or "{}"))
            except Refused as refusal:
                if refusal.status != 404:
                    self.refused.append((refusal.status, target, refusal.detail))
                return refusal.status, {"detail": refusal.detail}
            finally:
                self._changed.notify_all()

    def _route(self, method, parts, query, body):
        project = {"id": PROJECT_ID, "tenant_id": TENANT, "reference_dataset_id": None}
        match method, parts:
            case "GET", ["settings"]:
                return {"id": TENANT, "display_name": "Test", "created_at": CREATED}
            case "GET", ["sessions"]:
                return [project] if query.get("name") in self._projects else []
            case "POST", ["sessions"]:
                self._projects.add(body["name"])
                return project
            case "POST", ["runs", "batch"]:
                return self._ingest(body)
            case "GET", ["repos"]:
                start, limit = int(query["offset"]), min(100, int(query["limit"]))
                page = list(self.repos)[start : start + limit]
                return {"repos": [self._described(name) for name in page], "total": len(self.repos)}
            case "POST", ["repos"]:
                name = body["repo_handle"]
                if name in self.repos or body["is_public"] or not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
                    raise Refused(409 if name in self.repos else 400, name)
                self.repos[name] = {"tags": body["tags"], "commits": [], "commit_tags": {}}
                return {"repo": self._described(name)}
            case _, ["repos" | "commits" as area, "-", name, *rest] if name in self.repos:
                return self._route_prompt(method, [area, *rest], name, query, body)
        raise Refused(404)

    def _route_prompt(self, method, parts, name, query, body):
        repo = self.repos[name]
        latest = repo["commits"][-1] if repo["commits"] else {}
        match method, parts:
            case "GET" | "PATCH", ["repos"]:
                repo["tags"] = body.get("tags", repo["tags"])
                return {"repo": self._described(name)}
            case "POST", ["repos", "tags"]:
                if body["tag_name"] in repo["commit_tags"]:
                    raise Refused(409, "the tag exists")
                repo["commit_tags"][body["tag_name"]] = body["commit_id"]
                return body
            case "GET", ["commits"]:
                return {"commits": repo["commits"][::-1][: int(query["limit"])]}
            case "POST", ["commits"]:
                stale = body["parent_commit"] != latest.get("commit_hash")
                if stale or body["manifest"] == latest.get("manifest"):
                    raise Refused(409, "the parent is not the latest commit, or nothing changed")
                return {"commit": self.commit(name, body["manifest"])}
            case "GET", ["commits", reference]:
                wanted = latest.get("id") if reference == "latest" else repo["commit_tags"].get(reference)
                for commit in repo["commits"]:
                    if commit["id"] == wanted:
                        return commit | {"manifest": _served(commit["manifest"], query), "examples": []}
        raise Refused(404)

    def _described(self, name):
        counts = dict.fromkeys(("num_likes", "num_downloads", "num_views"), 0)
        return counts | {
            "repo_handle": name,
            "full_name": name,
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, name)),
            "tenant_id": TENANT,
            "owner": None,
            "created_at": CREATED,
            "updated_at": CREATED,
            "is_public": False,
            "is_archived": False,
            "tags": self.repos[name]["tags"],
            "num_commits": len(self.repos[name]["commits"]),
        }

    def _ingest(self, body):
        for run in body.get("post", []) + body.get("patch", []):
            steps = [re.fullmatch(r"\d{8}T\d{12}Z([0-9a-f-]{36})", s) for s in run["dotted_order"].split(".")]
            ids = [None, *(step and step[1] for step in steps)]
            if [ids[1], ids[-2], ids[-1]] != [run["trace_id"], run.get("parent_run_id"), run["id"]]:
                raise Refused(400, f"dotted_order does not agree with the ids of {run['name']}")
            if run["run_type"] not in RUN_TYPES or not all(
                isinstance(run.get(key) or {}, dict) for key in ("inputs", "outputs")
            ):
                raise Refused(422, f"{run['name']} is malformed")
        # A patch from one process may overtake the post from another.
        for run in body.get("post", []):
            self.runs[run["id"]] = run | self.runs.get(run["id"], {})
        for run in body.get("patch", []):
            self.runs[run["id"]] = self.runs.get(run["id"], {}) | run
        return {}


def _served(manifest, query):
    """The hub leaves the model out unless it is asked for."""
    if manifest.get("id", [""])[-1] != "PromptPlayground":
        return manifest
    if query.get("include_model") != "true":
        return manifest["kwargs"]["first"]
    return manifest | {"id": ["langchain", "schema", "runnable", "RunnableSequence"]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = self.server.fake.answer(self.command, self.path, self.headers["x-api-key"], body)
        encoded = json.dumps(reply).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(encoded)))
            self.end_headers()
            self.wfile.write(encoded)
        except ConnectionError:
            pass

    do_POST = do_PATCH = do_GET

    def log_message(self, *_):
        pass
