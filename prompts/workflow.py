"""Moves prompts between snapshots, local copies and the hub. Each step says what it did to one prompt."""

from chartfleet.contracts.errors import BadInput
from prompts import files
from prompts.files import PromptFile
from prompts.hub import PRODUCTION, Hub
from settings.environment import Settings


def edited(name: str, settings: Settings) -> bool:
    """Whether there is a local copy that holds work of the developer's own."""
    path = files.copy_path(name, settings)
    if not path.exists():
        return False
    try:
        copy = PromptFile.read(path)
    except BadInput:
        return True
    return copy.revision(name).version != (copy.copy_of or files.snapshot(name).version)


def hydrate(name: str, settings: Settings, hub: Hub | None, *, force: bool) -> str:
    stored, path = PromptFile.read(files.snapshot_path(name)), files.copy_path(name, settings)
    if edited(name, settings) and not force:
        return f"kept {path}, which has edits (--force replaces it)"
    revision = (hub.pull(stored.revision(name)) if hub else None) or stored.revision(name)
    stored.holding(revision, as_copy=True).write(path)
    return f"copied from the {revision.source} to {path}"


def push(name: str, settings: Settings, hub: Hub) -> str:
    stored, path = PromptFile.read(files.snapshot_path(name)), files.copy_path(name, settings)
    if not path.exists():
        raise BadInput(f"it has no local copy; run chartfleet prompts hydrate {name}")
    # An untouched copy would bury a colleague's newer commit.
    if not edited(name, settings):
        return "not edited"
    revision = files.read_edited(path, stored.revision(name))
    pushed = hub.push(revision, _tags(stored))
    stored.holding(revision, as_copy=True).write(path)
    return f"pushed {revision.version} as the latest commit" if pushed else "already the latest commit"


def migrate(name: str, hub: Hub) -> str:
    stored = PromptFile.read(files.snapshot_path(name))
    revision = stored.revision(name)
    pushed = hub.push(revision, _tags(stored), first_goes_live=True)
    return f"pushed {revision.version}" if pushed else "already the latest commit"


def sync(name: str, hub: Hub) -> str:
    path = files.snapshot_path(name)
    stored = PromptFile.read(path)
    before = stored.revision(name)
    if (revision := hub.pull(before)) is None:
        return f"kept: no commit is tagged {PRODUCTION}"
    if revision.version == before.version:
        return "up to date"
    stored.holding(revision).write(path)
    return f"updated from {before.version} to {revision.version} ({revision.model})"


def _tags(stored: PromptFile) -> list[str]:
    return sorted({files.TAG, *stored.tags})
