"""The LangSmith prompt hub."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

from chartfleet.contracts.errors import BadInput, ChartfleetError, MissingExtra
from chartfleet.contracts.prompts import PromptRevision
from prompts.manifest import from_manifest, to_manifest
from settings.langsmith import LangSmith

PRODUCTION = "production"
LATEST = "latest"
PAGE = 100
REQUEST_S = 10.0


class HubDown(ChartfleetError):
    """The hub could not be reached, or refused."""


class Hub:
    def __init__(self, langsmith: LangSmith) -> None:
        if not (langsmith.api_key or langsmith.endpoint):
            raise HubDown("the prompt hub needs LANGSMITH_API_KEY")
        with _reaching():
            self._client = langsmith.client(REQUEST_S)

    def pull(self, snapshot: PromptRevision, tag: str = PRODUCTION) -> PromptRevision | None:
        """None if no commit has the tag. Raises BadInput if that commit cannot stand in for `snapshot`."""
        from langsmith.utils import LangSmithNotFoundError

        with _reaching():
            try:
                commit = self._client.pull_prompt_commit(f"{snapshot.name}:{tag}", include_model=True)
            except LangSmithNotFoundError:
                return None
        return from_manifest(commit.manifest, snapshot)

    def names(self, tag: str) -> list[str]:
        """The workspace's own prompts that carry the tag, whatever they are called."""
        found: set[str] = set()
        offset = 0
        with _reaching():
            while page := self._client.list_prompts(limit=PAGE, offset=offset, is_public=False).repos:
                found.update(prompt.repo_handle for prompt in page if tag in prompt.tags)
                offset += len(page)
        return sorted(found)

    def push(self, revision: PromptRevision, tags: Sequence[str], *, first_goes_live: bool = False) -> bool:
        """Make `revision` the latest commit of a private prompt. False if it already is."""
        if not find_spec("langchain_core"):
            raise MissingExtra("hub", "Pushing a prompt")
        try:
            latest = self.pull(revision, LATEST)
            first, same = latest is None, latest is not None and latest.version == revision.version
        except BadInput:
            first = same = False
        with _reaching():
            existing = self._client.get_prompt(revision.name)
            if existing is None:
                self._client.create_prompt(revision.name, tags=list(tags))
            elif not set(tags) <= set(existing.tags):
                self._client.update_prompt(revision.name, tags=sorted({*existing.tags, *tags}))
            if not same:
                live = [PRODUCTION] if first and first_goes_live else None
                self._client.create_commit(revision.name, to_manifest(revision), tags=live)
        return not same


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The SDK's own message holds a part of the API key.
        raise HubDown(
            f"the prompt hub failed ({type(error).__name__}); check LANGSMITH_ENDPOINT and LANGSMITH_API_KEY"
        ) from None
