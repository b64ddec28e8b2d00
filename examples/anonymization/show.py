"""Prints a note as a provider would see it, and a quote from it as the gates would."""

import secrets

from chartfleet.contracts.documents import Document
from chartfleet.contracts.usage import Usage
from runners.core.model import Message, ModelReply, ModelRequest, OnToken
from runners.privacy.anonymizer import Anonymizer

NOTE = """\
Patient: WHITLOCK, Doris    DOB: 08/14/1946    MRN: 4471902
Visit on 03/09/2026 at 18 Alder Creek Road. Phone (555) 010-4477.
Signed by T. Moreno, RN.
Mrs. Whitlock's weight today is 177 lb."""


class LastLine:
    """Stands in for a vendor: shows what it was sent, and quotes the last line."""

    name = "last-line"
    calls_tools = True

    def complete(self, request: ModelRequest, on_token: OnToken | None = None) -> ModelReply:
        sent = request.messages[-1].text
        print(f"The provider sees:\n{sent}\n")
        return ModelReply(Message("assistant", sent.splitlines()[-1]), Usage(calls=1))


if __name__ == "__main__":
    anonymizer = Anonymizer([Document(text=NOTE)], None, salt=secrets.token_hex(16))
    reply = anonymizer.provider(LastLine()).complete(ModelRequest("any", (Message("user", NOTE),)))
    print(f"The gates see:\n{reply.message.text}")
