"""Forms and question sets, recognised by content and read into the one model."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

from chartfleet.contracts.errors import BadInput
from chartfleet.contracts.forms import Form
from chartfleet.contracts.questions import QuestionSet
from chartfleet.formats.forms.native import build_form, build_questions


def read_form(content: bytes, name: str, value_sets: Sequence[bytes] = ()) -> Form:
    from chartfleet.formats.forms.tree import load_tree

    return build_form(_mapping(load_tree(content.decode("utf-8-sig"))), PurePath(name).stem)


def read_questions(content: bytes, name: str) -> QuestionSet:
    from chartfleet.formats.forms.tree import load_tree

    return build_questions(_mapping(load_tree(content.decode("utf-8-sig"))), PurePath(name).stem)


def parse_form(mapping: Mapping[str, Any]) -> Form:
    return build_form(_mapping(mapping), "form")


def parse_questions(mapping: Mapping[str, Any]) -> QuestionSet:
    return build_questions(_mapping(mapping), "questions")


def _mapping(tree: object) -> Mapping[str, Any]:
    from chartfleet.formats.forms.tree import check_size

    check_size(tree)
    if not isinstance(tree, Mapping):
        raise BadInput("it must be a mapping with `fields` or `questions`")
    return tree
