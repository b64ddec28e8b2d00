import json

import pytest
from typer.testing import CliRunner

from chartfleet.contracts.errors import BadInput
from chartfleet.formats.forms import read_form
from chartfleet_cli.commands.form import app
from tests.support.pdf_forms import referral


def show(*arguments):
    return CliRunner().invoke(app, ["form", "show", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def pdf(tmp_path):
    path = tmp_path / "referral.pdf"
    path.write_bytes(referral())
    return path


def test_json_and_yaml_read_back_to_the_same_form(pdf, tmp_path):
    form = read_form(pdf.read_bytes(), pdf.name)
    show(pdf, "--output", tmp_path / "other.yaml")
    for text in (show(pdf, "--json"), show(pdf, "--yaml"), (tmp_path / "other.yaml").read_text()):
        assert read_form(text.encode(), "other") == form


def test_the_table_shows_options_and_what_is_skipped(pdf):
    table = show(pdf)
    assert "Cane | Walker | None" in table
    assert "skipped: it belongs" in table


def test_a_value_set_is_supplied(tmp_path):
    item = {"linkId": "a", "type": "choice", "answerValueSet": "urn:set"}
    codes = {"resourceType": "ValueSet", "url": "urn:set", "expansion": {"contains": [{"code": "cane"}]}}
    (tmp_path / "q").write_text(json.dumps({"resourceType": "Questionnaire", "item": [item]}))
    (tmp_path / "v").write_text(json.dumps(codes))
    shown = json.loads(show(tmp_path / "q", "--value-set", tmp_path / "v", "--json"))
    assert shown["fields"][0]["options"] == ["cane"]


def test_bad_paths_are_bad_input(pdf, tmp_path):
    with pytest.raises(BadInput, match="cannot read"):
        show(tmp_path / "absent.yaml")
    with pytest.raises(BadInput, match="overwrite the form itself"):
        show(pdf, "--output", pdf)
    assert pdf.read_bytes().startswith(b"%PDF")
