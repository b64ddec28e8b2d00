"""The rules of an improvement. The agent asks for a score, a commit or a push; this code decides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.flags import Reason
from chartfleet.contracts.prompts import PromptRevision
from chartfleet.evaluation.report import Report
from chartfleet_cli.improve.checkout import Checkout
from chartfleet_cli.improve.scoring import rose, summary
from prompts import files
from runners.core.tool import ToolError

_OUTAGES = {Reason.PROVIDER_ERROR, Reason.TIMEOUT, Reason.TOO_MANY_ATTEMPTS, Reason.INTERNAL_ERROR}


@dataclass(frozen=True)
class Measured:
    revision: PromptRevision
    report: Report


@dataclass
class Workspace:
    checkout: Checkout
    name: str
    score: Callable[[PromptRevision], Report]
    confirm: Callable[[str], bool]
    """Asks a person."""
    trials_left: int
    commands: Sequence[str] = ()
    """What the agent may run besides the evaluation, word for word."""
    before: Measured = field(init=False)
    best: Measured = field(init=False)
    """The branch's last commit."""
    _refused: set[str] = field(default_factory=set)
    _push_declined: bool = False

    def __post_init__(self) -> None:
        self.before = self.best = self._baseline()

    @property
    def improved(self) -> bool:
        return self.checkout.committed

    def edited(self) -> PromptRevision:
        """The prompt as it stands. Only its text may differ: a dearer model is not a better prompt."""
        revision, kept = self._read(), self.best.revision
        if (revision.model, revision.temperature) != (kept.model, kept.temperature):
            raise ToolError("the model and temperature must stay as they were")
        return revision

    def trial(self) -> Report:
        revision = self.edited()
        self._spend_trial()
        return self.score(revision)

    def commit(self, message: str, *, last: bool = False) -> str:
        """Measured afresh, since the best of several trials owes something to luck."""
        revision = self.edited()
        if revision.version == self.best.revision.version:
            raise ToolError("the prompt's text has not changed since the last commit")
        if revision.version in self._refused:
            raise ToolError("this text has been measured, and its score did not rise")
        if not last:
            self._spend_trial()
        report = self.score(revision)
        change = f"from {summary(self.best.report)} to {summary(report)}"
        if not rose(self.best.report, report):
            self._refused.add(revision.version)
            raise ToolError(f"the score went {change}")
        # Whatever else was written to the file was not measured, and is left out.
        self.restore("HEAD")
        path = self.checkout.root / self.checkout.prompt
        files.PromptFile.read(path).holding(revision).write(path)
        message = message.strip() or f"Reword {self.name}"
        self.checkout.commit(f"{message}\n\nchartfleet eval went {change}.\n")
        self.best = Measured(revision, report)
        return f"Committed: the score went {change}."

    def restore(self, ref: str) -> str:
        commit = self.checkout.git("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").strip()
        self.checkout.write(
            self.checkout.prompt, self.checkout.git("show", f"{commit}:{self.checkout.prompt}")
        )
        return f"{self.checkout.prompt} is as it was in {commit[:12]}."

    def pull(self) -> str:
        if not self.checkout.upstream:
            raise ToolError("the branch that this one started from follows no remote branch")
        if self.improved or self.checkout.git("status", "--porcelain", "--untracked-files=no"):
            raise ToolError("pull before editing or committing")
        started = self.checkout.git("rev-parse", "HEAD").strip()
        said = self.checkout.git(
            "pull", "--ff-only", "--no-rebase", self.checkout.remote, self.checkout.upstream
        )
        try:
            # A colleague's gain must not pass for the agent's.
            if self._read().version != self.before.revision.version:
                self.before = self.best = self._baseline()
        except ToolError:
            self.checkout.git("reset", "--hard", started)
            raise
        return f"{said}The score to beat is {summary(self.best.report)}."

    def push(self) -> str:
        branch, remote = self.checkout.branch, self.checkout.remote
        if not self.improved:
            raise ToolError("there is no commit to push")
        if self._push_declined or not self.confirm(f"Push {branch} to {remote}?"):
            self._push_declined = True
            raise ToolError("no person agreed to the push; the commit stays on the local branch")
        self.checkout.git("push", remote, f"refs/heads/{branch}:refs/heads/{branch}")
        return f"Pushed {branch} to {remote}."

    def _read(self) -> PromptRevision:
        path = self.checkout.root / self.checkout.locate(self.checkout.prompt)
        try:
            return files.read_edited(path, files.snapshot(self.name))
        except BadInput as error:
            raise ToolError(str(error).replace(f"{self.checkout.root}/", "")) from None

    def _baseline(self) -> Measured:
        revision = self._read()
        report = self.score(revision)
        if any(_OUTAGES.intersection(mistake.reasons) for mistake in report.mistakes):
            raise ToolError("some items failed in the first evaluation, so any edit would look like a gain")
        return Measured(revision, report)

    def _spend_trial(self) -> None:
        if self.trials_left <= 0:
            raise ToolError("no evaluations are left; leave your best text in the file and call finish")
        self.trials_left -= 1
