"""Measures a revision by running `chartfleet eval`: the installed scorer, on labels outside the checkout."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from chartfleet.contracts.prompts import PromptRevision
from chartfleet.evaluation.report import Report
from chartfleet_cli.improve import processes
from chartfleet_cli.output import say
from prompts.files import PromptFile, snapshot_path
from runners.core.tool import ToolError

EVAL_S = 3600
_MODEL_SETTINGS = (
    *("PROVIDER", "MODEL", "MOCK_SCRIPT", "EMBEDDER", "EMBEDDING_MODEL", "LOCAL_MODEL_DIR", "POLICY_FILE"),
    *("REQUESTS_PER_MINUTE", "TOKENS_PER_MINUTE"),
)
_MODEL_VARIABLES = ("OPENAI_*", "AZURE_OPENAI_*", "ANTHROPIC_*", "HF_*")
# -P keeps the current folder, which may be another checkout, off the import path.
_CHARTFLEET = (sys.executable, "-P", "-c", "from chartfleet_cli.main import main; main()")


def points(report: Report) -> int:
    """One for an item that is right or rightly blank, none for a missing answer, minus one if wrong."""
    return report.overall.agreement.count - report.overall.wrong_shipped.count


def rose(before: Report, after: Report) -> bool:
    """No gain in coverage pays for one more wrong answer."""
    safe = after.overall.wrong_shipped.count <= before.overall.wrong_shipped.count
    return safe and points(after) > points(before)


def summary(report: Report) -> str:
    overall = report.overall
    return f"{points(report)} of {overall.labelled} points, {overall.wrong_shipped.count} wrong"


@dataclass(frozen=True)
class Scorer:
    labels: Path
    options: Sequence[str] = ()
    """More arguments for `chartfleet eval`."""
    variables: Sequence[str] = ()
    """More variables that the provider needs."""

    def environment(self, scratch: Path) -> dict[str, str]:
        """With no broker the fleet is private, and it gets a database of its own."""
        settings = (f"CHARTFLEET_{name}" for name in _MODEL_SETTINGS)
        passed = processes.environment(*settings, *_MODEL_VARIABLES, *processes.NETWORK, *self.variables)
        passed.pop("CHARTFLEET_BROKER_URL", None)
        return passed | {
            "CHARTFLEET_DATABASE_URL": f"sqlite:///{scratch / 'eval.db'}",
            "CHARTFLEET_ENVIRONMENT": "development",
            "CHARTFLEET_PROMPT_DIR": str(scratch),
        }

    def __call__(self, revision: PromptRevision) -> Report:
        with TemporaryDirectory(prefix="chartfleet-eval-") as scratch:
            copy = PromptFile.read(snapshot_path(revision.name)).holding(revision)
            copy.write(Path(scratch, f"{revision.name}.local.json"))
            say(f"Evaluating {revision.name} {revision.version}")
            argv = [*_CHARTFLEET, "eval", "--json", f"--labels={self.labels}", *self.options]
            done = processes.run(argv, Path.cwd(), self.environment(Path(scratch)), EVAL_S)
        if done.returncode:
            raise ToolError(f"chartfleet eval failed: {done.stderr.strip()[-1000:]}")
        printed = json.loads(done.stdout)
        if printed["prompts"].get(revision.name) != [revision.version]:
            raise ToolError(f"the cases in {self.labels.name} did not run on this text of {revision.name}")
        return Report.model_validate({key: printed[key] for key in Report.model_fields})
