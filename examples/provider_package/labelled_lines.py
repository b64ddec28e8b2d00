"""A provider with no model behind it: it answers a field from a `Label: value` line that the question names.

A real one would send `request` to its vendor here, and raise ProviderError with the Fault that fits.
"""

import re

from chartfleet.contracts.usage import Usage
from runners.core.model import Fault, Message, ModelReply, ModelRequest, OnToken, ProviderError, ToolCall
from settings.environment import Settings

DOCUMENT = re.compile(r'<document id="(\w+)"[^>]*(?<!/)>(.*?)</document>', re.S)
LINE = re.compile(r"^(\w+ [\w ]+): (.+)$", re.M)


class LabelledLines:
    name = "labelled-lines"
    calls_tools = True

    def __init__(self, settings: Settings) -> None:
        """Called once in each worker process: build the vendor's client here."""

    def complete(self, request: ModelRequest, on_token: OnToken | None = None) -> ModelReply:
        if not any(tool.name == "submit_answer" for tool in request.tools):
            raise ProviderError(Fault.BAD_REQUEST, hint="labelled-lines only fills forms")
        question = [message.text for message in request.messages if message.role == "user"][-1].lower()
        shown = "\n".join(message.text for message in request.messages)
        answers = (
            {
                "citations": [{"document_id": document_id, "quote": line[0]}],
                "value": line[2],
                "confidence": 0.9,
            }
            for document_id, text in DOCUMENT.findall(shown)
            for line in LINE.finditer(text)
            if line[1].lower() in question
        )
        call = ToolCall(f"call_{len(request.messages)}", "submit_answer", next(answers, {"value": None}))
        usage = Usage(calls=1, input_tokens=request.estimated_input_tokens)
        return ModelReply(Message("assistant", calls=(call,)), usage)
