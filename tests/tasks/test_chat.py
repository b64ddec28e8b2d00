"""Chat on real workers, from the client and from the command."""

import json

from tests.support.fleet import WHO
from tests.support.generic_model import GenericModel

WEIGHT = "Weight today 177 lb, up 5 lb since admission. Walks with a cane."
PATIENT = "--entity", "acme", "--patient", "42"


def test_a_turn_streams_its_draft_and_ends_on_the_gated_answer(fleet):
    fleet.add()
    fleet.server.respond = GenericModel("177 lb")
    history = [{"role": "user", "text": "Does she have oedema?"}]
    config = {"loop": {"preload_tokens": 0}}
    job = fleet.client.ask(**WHO, question="And her weight?", history=history, config=config)
    chunks = list(job.stream())
    assert list(dict.fromkeys(chunk.type for chunk in chunks)) == [
        "tool_start",
        "tool_end",
        "token",
        "answer",
    ]
    assert "".join(chunk.text for chunk in chunks if chunk.type == "token") == WEIGHT
    [answer] = job.result().items
    assert (answer.status, answer.message, answer.citations[0].quote) == ("answered", WEIGHT, WEIGHT)
    assert all("oedema" in request.text for request in fleet.server.requests)


def test_an_invented_quote_is_neither_streamed_nor_answered(fleet):
    fleet.add()
    fleet.server.respond = GenericModel("177 lb", quote="She weighs 140 lb this morning.", value="140 lb")
    job = fleet.client.ask(**WHO, question="What does she weigh?")
    assert [chunk.type for chunk in job.stream()] == ["answer"]
    [answer] = job.result().items
    assert (answer.status, answer.value) == ("no_answer", None)
    assert "140" not in answer.message


def test_the_command_keeps_a_conversation_however_long(fleet, tmp_path):
    fleet.add()
    fleet.server.respond = GenericModel("177 lb")
    (history := tmp_path / "chat.json").touch()
    first = fleet.cli("ask", "What does she weigh?", *PATIENT, "--history", history)
    assert first.returncode == 0, first.stderr
    assert first.stdout.startswith(WEIGHT)
    assert WEIGHT in first.stderr
    turns = json.loads(history.read_text())
    assert turns == [{"role": "user", "text": "What does she weigh?"}, {"role": "assistant", "text": WEIGHT}]

    history.write_text(json.dumps(turns * 150))
    second = fleet.cli("ask", "Is that up?", *PATIENT, "--history", history, "--json")
    assert json.loads(second.stdout)["items"][0]["value"] == WEIGHT
    assert "user: What does she weigh?" in fleet.server.requests[-1].text
    assert len(json.loads(history.read_text())) == 302


def test_the_command_refuses_an_unusable_history_before_it_asks(fleet, tmp_path):
    fleet.add()
    (notes := tmp_path / "notes.txt").write_text("my notes")
    for history in (notes, tmp_path / "no-folder" / "chat.json"):
        refused = fleet.cli("ask", "What does she weigh?", *PATIENT, "--history", history)
        assert refused.returncode == 2
        assert "--history" in refused.stderr
    assert (notes.read_text(), fleet.server.requests) == ("my notes", [])
