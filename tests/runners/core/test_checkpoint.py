import json

from chartfleet.contracts.usage import Usage
from runners.core.checkpoint import Checkpoint
from runners.core.model import Message, ModelReply, ModelRequest, ToolCall

ASKED = ModelRequest("m", (Message("user", "Weight?"),))
CALL = ToolCall("c1", "search_chart", {"query": "poids é", "pages": [1, 2]})
REPLY = ModelReply(
    Message("assistant", calls=(CALL,), replay=({"encrypted": "x"},)), Usage(calls=1), score=0.5
)


def handed_back(checkpoint):
    return Checkpoint(json.loads(json.dumps(checkpoint.saved())))


def paid_for():
    checkpoint = Checkpoint()
    checkpoint.keep(ASKED, REPLY)
    return checkpoint


def test_a_reply_comes_back_whole_and_once():
    again = handed_back(paid_for())
    assert [again.recall(ASKED), again.recall(ASKED)] == [REPLY, None]


def test_another_request_gets_none():
    again = handed_back(paid_for())
    assert again.recall(ModelRequest("m", (Message("user", "Height?"),))) is None
    assert again.recall(ModelRequest("another", ASKED.messages)) is None


def test_a_request_repeated_in_one_attempt_goes_to_the_model():
    assert paid_for().recall(ASKED) is None


def test_replies_outlast_many_hand_backs_whether_or_not_they_were_recalled():
    recalled, untouched = handed_back(paid_for()), handed_back(paid_for())
    recalled.recall(ASKED)
    assert [handed_back(each).recall(ASKED) for each in (recalled, untouched)] == [REPLY] * 2
