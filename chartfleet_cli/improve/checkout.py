"""The git worktree that the agent works in. It may read what is tracked there, and write one file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from chartfleet.contracts.errors import BadInput
from chartfleet_cli.improve import processes
from runners.core.tool import ToolError

GIT_S = 120
MAX_FILE_BYTES = 1_000_000
_GIT_VARIABLES = ("GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_CONFIG_*", "GIT_SSH*", "SSH_AUTH_SOCK")


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    env = processes.environment(*_GIT_VARIABLES, *processes.NETWORK) | {"GIT_TERMINAL_PROMPT": "0"}
    done = processes.run(["git", "-c", "color.ui=never", *arguments], folder, env, GIT_S, stdin)
    # git grep ends with 1, and says nothing, when nothing matches.
    if done.returncode and (done.stderr or done.stdout or arguments[0] != "grep"):
        raise ToolError(f"git {arguments[0]} failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout


@dataclass
class Checkout:
    root: Path
    prompt: str
    """The path of the one file that may change."""
    branch: str
    remote: str
    upstream: str | None
    """The remote's branch that the developer's own follows."""
    committed: bool = False

    def git(self, *arguments: str, stdin: str = "") -> str:
        return git(self.root, *arguments, stdin=stdin)

    def locate(self, path: str) -> str:
        """Where `path` really leads, relative to the root."""
        try:
            real = (self.root / path).resolve().relative_to(self.root)
        except (ValueError, OSError, RuntimeError):
            raise ToolError("that path is outside the checkout") from None
        if ".git" in (part.lower() for part in real.parts):
            raise ToolError("git's own files are off limits")
        return real.as_posix()

    def read(self, path: str) -> str:
        file = self.root / self.locate(path)
        try:
            if not file.is_file() or file.stat().st_size > MAX_FILE_BYTES:
                raise ToolError(f"that is not a file of at most {MAX_FILE_BYTES:,} bytes")
            return file.read_text(encoding="utf-8", errors="replace")
        except OSError as error:
            raise ToolError(f"it cannot be read: {error.strerror}") from None

    def write(self, path: str, text: str) -> None:
        self._check_writable(path)
        (self.root / self.prompt).write_text(text, encoding="utf-8", errors="replace")

    def apply(self, patch: str) -> None:
        patch = patch.removesuffix("\n") + "\n"
        if self.git("apply", "--recount", "--summary", stdin=patch):
            raise ToolError("a patch may not create, delete, rename or change the mode of a file")
        # A header may name one file as the source and another as the result, so it is read both ways.
        for direction in ((), ("--reverse",)):
            listed = self.git("apply", "--recount", "--numstat", "-z", *direction, stdin=patch)
            for entry in filter(None, listed.split("\0")):
                self._check_writable(entry.split("\t", 2)[-1])
        self.git("apply", "--recount", stdin=patch)

    def commit(self, message: str) -> None:
        self.git("commit", "--quiet", "--file=-", "--", self.prompt, stdin=message)
        self.committed = True

    def _check_writable(self, path: str) -> None:
        if self.locate(path) != self.prompt:
            raise ToolError(f"only {self.prompt} may be changed")


@contextmanager
def worktree(repository: Path, name: str, branch: str) -> Iterator[Checkout]:
    """A new branch from HEAD, in a folder of its own. The branch stays only if the work was committed.

    The developer's files are untouched, and ignored ones, such as .env, are not there to be read.
    """
    with TemporaryDirectory(prefix="chartfleet-improve-") as scratch:
        root = Path(scratch).resolve() / "checkout"
        try:
            top = Path(git(repository, "rev-parse", "--show-toplevel").strip())
            prompt = _committed_snapshot(top, name)
            git(top, "var", "GIT_COMMITTER_IDENT")
            git(top, "check-ref-format", "--branch", branch)
            own = git(top, "branch", "--show-current").strip()
            follows = git(
                top,
                "for-each-ref",
                "--format=%(upstream:remotename) %(upstream:remoteref)",
                f"refs/heads/{own or 'HEAD'}",
            ).split()
            git(top, "worktree", "add", "--quiet", "--no-track", "-b", branch, str(root), "HEAD")
        except ToolError as error:
            raise BadInput(f"{repository}: {error}") from None
        remote, upstream = follows or ("origin", None)
        checkout = Checkout(root, prompt, branch, remote or "origin", upstream)
        try:
            yield checkout
        finally:
            git(top, "worktree", "remove", "--force", str(root))
            if not checkout.committed:
                git(top, "branch", "--delete", "--force", branch)


def _committed_snapshot(top: Path, name: str) -> str:
    found = git(top, "ls-files", "-z", "--", f":(glob)**/prompts/snapshots/{name}.json").split("\0")[:-1]
    if len(found) != 1 or (top / found[0]).is_symlink():
        raise ToolError(f"it must track exactly one regular file prompts/snapshots/{name}.json")
    if git(top, "status", "--porcelain", "--", found[0]):
        raise ToolError(f"{found[0]} has changes; commit them first")
    return found[0]
