"""A sensible model for every audit and chat agent, to give to tests.support.provider.ModelServer.

    respond = sensible({"face-to-face": "I saw her in person today", "weigh": "Weight today 177 lb"})

Each key is words of a question, and its value the chart's words that answer it. The model plans one
criterion, selects every document, fetches what it was not shown, and then passes the question (or, in chat,
answers it) with that quote. Where the quote is not in the chart it fails the question for absence, or says
that the chart is silent. A dict in place of a quote also gives answer arguments: {"quote": ..., "verdict":
"fail"}. Keyword arguments replace one agent, by its answer tool: sensible(..., submit_critique=reply), where
a reply may be a function of the request; `write` is the call that streams a chat reply.

`respond` needs no script: it quotes the longest line of the first document. Form fields go to `otherwise`.
"""

import re

from tests.support.provider_replies import call, calls, read_then_null, text

_SHOWN = re.compile(r'<document id="(\w+)"[^>]*(?<!/)>\n(.*?)\n</document>', re.S)


def agent_of(request):
    """The name of the request's answer tool, or `write`."""
    return list(request.tools)[-1] if request.tools else "write"


def sensible(script=None, otherwise=read_then_null, **agents):
    def respond(request):
        agent, asked = agent_of(request), re.findall(r"<question>\n(.*?)\n</question>", request.text, re.S)
        if not asked:
            return otherwise(request)
        if reply := agents.get(agent):
            return reply(request) if callable(reply) else reply
        if agent == "submit_plan":
            return call(agent, criteria=[{"text": asked[-1]}])
        if agent == "submit_selection":
            return call(agent, document_ids=request.document_ids)
        if agent == "submit_critique":
            return call(agent, upheld=True, reason="The quotes prove it.")
        if agent == "write":
            return text("The chart says: " + request.text.rpartition("Finding:\n")[2])
        shown = dict(_SHOWN.findall(request.text))
        unread = [key for key in request.document_ids if key not in shown]
        if unread and "fetch_document" in request.tools and len(request.results) < len(request.document_ids):
            return calls(*(("fetch_document", {"document_id": key}) for key in unread[:16]))
        return _answer(agent, request, _entry(script, asked[-1], shown))

    return respond


def _entry(script, question, shown):
    if script is None:
        return {"quote": max(next(iter(shown.values()), "").splitlines(), key=len, default=None)}
    entry = next((entry for words, entry in script.items() if words.lower() in question.lower()), {})
    return {"quote": entry} if isinstance(entry, str) else dict(entry)


def _answer(agent, request, entry):
    quote = entry.pop("quote", None)
    holder = quote and request.document_with(quote)
    citations = [{"document_id": holder, "quote": quote}] if holder else []
    if agent == "submit_evidence":
        return call(agent, citations=citations)
    if agent == "submit_answer":
        said = {"value": quote if holder else None}
    else:
        said = {"verdict": "pass"} if holder else {"verdict": "fail", "basis": "absent"}
    return call(agent, **{"citations": citations, "confidence": 0.9} | said | entry)


respond = sensible()
