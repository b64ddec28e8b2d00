import difflib
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from chartfleet.contracts.errors import BadInput
from chartfleet.evaluation.judging import judge
from chartfleet.evaluation.matching import Label
from chartfleet.evaluation.report import report
from chartfleet_cli.commands.prompts import app
from chartfleet_cli.improve.checkout import worktree
from chartfleet_cli.improve.improve_runner import improve
from chartfleet_cli.improve.scoring import Scorer
from chartfleet_cli.improve.workspace import Workspace
from chartfleet_cli.improve.workspace_tool import workspace_tools
from prompts import files
from runners.core.chart import Shown
from runners.core.context import RunContext
from runners.core.tool import ToolError
from tests.support.provider import ModelServer, answer, call, error, in_turn
from tests.support.results import held, result, shipped

NAME = "form-field-agent"
PROMPT = f"prompts/snapshots/{NAME}.json"
BRANCH = "better"
ORIGINAL = files.snapshot_path(NAME).read_text()


def with_line(line):
    stored = json.loads(ORIGINAL)
    stored["messages"][0]["lines"].insert(0, line)
    return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def patch(path, old, new, to=None):
    lines = difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{to or path}")
    return "".join(lines)


def score(revision):
    """Stands in for a model whose answers follow from the prompt's first word. Every label is 1."""
    answers = {
        "Good": [1, 1, None, None],
        "Best": [1, 1, 1, 1],
        "Reckless": [1, 1, 1, 2],
    }.get(revision.messages[0].text.split()[0], [1, None, None, None])
    items = [shipped(str(i), value) if value else held(str(i), None) for i, value in enumerate(answers)]
    return report(judge([result(*items)], [Label(item=each.id, expected=1) for each in items]).items)


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def repo(tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    repo = tmp_path / "repo"
    (repo / PROMPT).parent.mkdir(parents=True)
    contents = {PROMPT: ORIGINAL, "labels.yaml": "a: 1\n", "scorer.py": "pass\n", ".gitignore": ".env\n"}
    for path, text in (contents | {".env": "DATABASE_URL=private", "../outside.txt": "private"}).items():
        (repo / path).write_text(text)
    (repo / "link.txt").symlink_to(tmp_path / "outside.txt")
    (repo / "linked").symlink_to(tmp_path)
    git(tmp_path, "init", "--bare", "-b", "main", "remote.git")
    git(repo, "init", "-b", "main")
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Start")
    git(repo, "remote", "add", "origin", str(tmp_path / "remote.git"))
    git(repo, "push", "-u", "origin", "main")
    return repo


@pytest.fixture
def space(repo):
    with worktree(repo, NAME, BRANCH) as checkout:
        yield Workspace(checkout, NAME, score, lambda question: False, trials_left=3)


def use(space, name, **arguments):
    [tool] = [each for each in workspace_tools(space) if each.name == name]
    return tool.call(tool.arguments(**arguments), RunContext(None, None), Shown())


def run_editor(repo, *replies):
    with ModelServer(in_turn(*replies)) as server, worktree(repo, NAME, BRANCH) as checkout:
        space = Workspace(checkout, NAME, score, lambda question: False, trials_left=3)
        outcome = improve(space, server.provider())
    assert server.refused == []
    assert (git(repo, "status", "--porcelain"), git(repo, "worktree", "list").count("\n")) == ("", 1)
    return outcome, server.requests[-1]


def test_an_edit_that_raises_the_score_is_committed_to_a_new_branch(repo):
    outcome, last = run_editor(
        repo,
        call("read_file", path=PROMPT),
        call("apply_patch", patch=patch(PROMPT, ORIGINAL, with_line("Good rule."))),
        call("run_command", command="chartfleet eval"),
        call("finish", message="Add a good rule"),
    )
    assert "Score: 2 of 4 points" in last.results[-1]
    assert (outcome.branch, outcome.before, outcome.after) == (
        BRANCH,
        "1 of 4 points, 0 wrong",
        "2 of 4 points, 0 wrong",
    )
    assert git(repo, "show", f"{BRANCH}:{PROMPT}") == with_line("Good rule.")
    assert git(repo, "log", "--format=%s", "--name-only", f"main..{BRANCH}").split("\n\n") == [
        "Add a good rule",
        f"{PROMPT}\n",
    ]
    assert git(repo, "branch", "--show-current") == "main\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (with_line("Idle words."), "to 1 of 4 points"),
        (with_line("Reckless rule."), "to 2 of 4 points, 1 wrong"),
        (with_line("Best {rule}."), "unknown variable"),
        (with_line("Best rule.").replace(json.loads(ORIGINAL)["model"], "dearer"), "must stay"),
    ],
    ids=["no gain", "a wrong answer", "a faulty template", "another model"],
)
def test_whatever_the_agent_claims_no_gain_leaves_no_branch(repo, text, cause):
    outcome, last = run_editor(
        repo,
        call("write_file", path=PROMPT, text=text),
        call("git", action="commit", message="Perfect"),
        call("finish", message="The score is now perfect"),
    )
    assert cause in last.results[-1]
    assert (outcome.branch, git(repo, "branch", "--list", BRANCH)) == (None, "")
    assert outcome.discarded.startswith("diff --git")


def test_a_commit_outlasts_a_worse_edit_and_a_failed_editor(repo):
    outcome, _ = run_editor(
        repo,
        call("write_file", path=PROMPT, text=with_line("Best rule.")),
        call("git", action="commit", message="Add the best rule"),
        call("write_file", path=PROMPT, text=with_line("Good rule.")),
        error(401, "invalid_api_key"),
    )
    assert "stopped early: bad_key" in outcome.notes[0]
    assert git(repo, "show", f"{BRANCH}:{PROMPT}") == with_line("Best rule.")


@pytest.mark.parametrize(
    "path", ["../x", "link.txt", "linked/outside.txt", ".git", ".env", "a\0b", "prompts"]
)
def test_only_the_checkouts_own_files_can_be_read(space, path):
    with pytest.raises(ToolError):
        use(space, "read_file", path=path)


def test_listing_and_searching_stay_in_the_checkout(space, repo):
    assert use(space, "list_files", folder="prompts") == f"{PROMPT}\n"
    assert use(space, "search_files", text="PASS", folder="scorer.py") == "scorer.py:1:pass\n"
    assert use(space, "search_files", text="=private") == "(nothing)"
    for folder in ("linked", str(repo)):
        with pytest.raises(ToolError, match="outside"):
            use(space, "search_files", text="private", folder=folder)


@pytest.mark.parametrize(
    "path", ["labels.yaml", "scorer.py", ".git", "link.txt", "new.py", "linked/outside.txt"]
)
def test_only_the_prompt_can_be_written_or_patched(space, repo, path):
    old = {"labels.yaml": "a: 1\n", "scorer.py": "pass\n"}.get(path, "")
    for name, arguments in [
        ("write_file", {"path": path, "text": "x"}),
        ("apply_patch", {"patch": patch(PROMPT, ORIGINAL, with_line("Good")) + patch(path, old, "x\n")}),
        (
            "apply_patch",
            {"patch": f"diff --git a/{PROMPT} b/{path}\nrename from {PROMPT}\nrename to {path}\n"},
        ),
    ]:
        with pytest.raises(ToolError):
            use(space, name, **arguments)
    assert use(space, "git", action="status") == f"## {BRANCH}\n"
    assert (repo.parent / "outside.txt").read_text() == "private"


def test_commands_are_allowed_word_for_word_and_get_no_shell_or_credentials(space, monkeypatch, tmp_path):
    credentials = ("CHARTFLEET_DATABASE_URL", "CHARTFLEET_BROKER_URL", "PGPASSWORD", "REDIS_URL")
    for name in credentials:
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_API_KEY", "model-key")
    command = f"{sys.executable} -c 'import os, sys; print(sys.argv, os.environ)' $HOME"
    space.commands = [command]

    printed = use(space, "run_command", command=command)
    assert "'$HOME'" in printed
    assert "'private'" not in printed and "model-key" not in printed
    for other in (f"{command} more", "chartfleet eval --labels other.yaml"):
        with pytest.raises(ToolError, match="not an allowed command"):
            use(space, "run_command", command=other)
    for_eval = Scorer(tmp_path, variables=credentials[:2]).environment(tmp_path).values()
    assert "private" not in for_eval and "model-key" in for_eval


def test_evaluations_are_rationed(space):
    for _ in range(3):
        use(space, "run_command", command="chartfleet eval")
    with pytest.raises(ToolError, match="no evaluations are left"):
        use(space, "run_command", command="chartfleet eval")


def test_checkout_undoes_an_edit(space):
    use(space, "write_file", path=PROMPT, text=with_line("Good rule."))
    assert '+        "Good rule.",' in use(space, "git", action="diff")
    use(space, "git", action="checkout")
    assert use(space, "git", action="diff") == "(nothing)"


@pytest.mark.parametrize("agreed", [True, False])
def test_a_push_needs_a_commit_and_a_person(space, repo, agreed):
    answers = [True, agreed]
    space.confirm = lambda question: answers.pop()
    with pytest.raises(ToolError, match="no commit"):
        use(space, "git", action="push")
    use(space, "write_file", path=PROMPT, text=with_line("Good rule."))
    use(space, "git", action="commit", message="Add a rule")
    if agreed:
        use(space, "git", action="push")
    for _ in range(0 if agreed else 2):
        with pytest.raises(ToolError, match="no person agreed"):
            use(space, "git", action="push")
    assert (BRANCH in git(repo, "ls-remote", "origin")) is agreed


def test_a_colleagues_gain_that_is_pulled_becomes_the_score_to_beat(space, repo):
    (repo / PROMPT).write_text(with_line("Best rule."))
    git(repo, "commit", "-am", "Theirs")
    git(repo, "push")
    assert "4 of 4" in use(space, "git", action="pull")
    use(space, "write_file", path=PROMPT, text=with_line("Good rule."))
    with pytest.raises(ToolError, match="from 4 of 4"):
        use(space, "git", action="commit")


def test_an_outage_is_no_baseline(space):
    run = result(held("a", None, "provider_error", status="error"))
    outage = report(judge([run], [Label(item="a", expected=1)]).items)
    with pytest.raises(ToolError, match="any edit would look like a gain"):
        Workspace(space.checkout, NAME, lambda revision: outage, space.confirm, 1)


def test_a_checkout_that_cannot_be_used_is_refused_and_left_alone(repo):
    git(repo, "branch", "taken")
    (plain := repo.parent / "plain").mkdir()
    for folder, name, branch, cause in [
        (plain, NAME, BRANCH, "not a git repository"),
        (repo, "other", BRANCH, "exactly one"),
        (repo, NAME, "taken", "already exists"),
    ]:
        with pytest.raises(BadInput, match=cause), worktree(folder, name, branch):
            pass
    (repo / PROMPT).write_text(with_line("Mine."))
    with pytest.raises(BadInput, match="commit them first"), worktree(repo, NAME, BRANCH):
        pass
    assert git(repo, "branch", "--format=%(refname:short)").split() == ["main", "taken"]


def test_the_command_scores_each_text_on_real_workers(repo, monkeypatch):
    (labels := repo.parent / "cases.yaml").write_text(
        "form: {fields: [{id: weight, type: number, question: 'Weight?'}]}\n"
        "cases: [{documents: [{text: Weight today 177 lb.}], expected: {weight: 177}}]"
    )
    editor = in_turn(
        call("write_file", path=PROMPT, text=with_line("Good rule.")), call("finish", message="Add a rule")
    )

    def respond(request):
        if "finish" in request.tools:
            return editor(request)
        quote = (request.document_ids[0], "Weight today 177 lb")
        return answer("177", quote) if request.system.startswith("Good rule.") else answer(None)

    monkeypatch.setenv("CHARTFLEET_DATABASE_URL", f"sqlite:///{repo.parent / 'real.db'}")
    with ModelServer(respond) as server:
        line = f"prompts improve {NAME} --labels {labels} --checkout {repo} --branch {BRANCH} --json"
        done = CliRunner().invoke(app, line.split(), env=server.env, catch_exceptions=False)
    outcome = json.loads(done.stdout)
    assert (done.exit_code, outcome["before"], outcome["after"]) == (
        0,
        "0 of 1 points, 0 wrong",
        "1 of 1 points, 0 wrong",
    )
    assert git(repo, "show", f"{BRANCH}:{PROMPT}") == with_line("Good rule.")
    assert not (repo.parent / "real.db").exists()
