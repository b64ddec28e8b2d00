"""Text in, text out, with the model's own probability for what it said."""

import math
import os
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from chartfleet.contracts.usage import Usage
from runners.core.model import Fault, Message, ModelReply, ModelRequest, OnToken, ProviderError
from runners.retrieval.embedders import load_embedder
from runners.retrieval.model_files import ensure, model_folder, require_local_extra
from runners.retrieval.offload import Once, off_hub
from settings.environment import Settings

MODELS = ("google/flan-t5-base", "google/flan-t5-large", "google/flan-t5-small")
"""The first, unless CHARTFLEET_MODEL names another of them."""
MAX_INPUT_TOKENS = 2048
MAX_OUTPUT_TOKENS = 96
MAX_LANES = 4


class LocalProvider:
    name = "local"
    calls_tools = False

    def __init__(self, settings: Settings) -> None:
        require_local_extra("The local model", "ctranslate2", "safetensors")
        self.model_name = settings.model if settings.model in MODELS else MODELS[0]
        self._folder = model_folder(settings, self.model_name)

    def complete(self, request: ModelRequest, on_token: OnToken | None = None) -> ModelReply:
        model = _loaded(self.model_name, self._folder)()
        # Calls wait here, where a timeout can withdraw them, rather than in the engine's own queue.
        with model.lanes:
            reply = off_hub(lambda: model.reply(request))
        if on_token:
            on_token(reply.message.text)
        return reply


def prepare(settings: Settings) -> None:
    """Fetch and convert the local models that these settings use. Once they are kept, this needs no network."""
    if settings.provider == "local":
        provider = LocalProvider(settings)
        _converted(provider.model_name, model_folder(settings, provider.model_name))
    if (embedder := load_embedder(settings)) and not embedder.remote:
        embedder.embed([])


def _converted(model: str, folder: Path) -> Path:
    def fill(target: Path) -> None:
        from runners.providers.local.convert import convert

        convert(model, target)

    return ensure(folder, fill)


@cache
def _loaded(model: str, folder: Path) -> "Once[_Model]":
    return Once(lambda: _Model(_converted(model, folder)))


class _Model:
    def __init__(self, folder: Path) -> None:
        from ctranslate2 import Translator
        from tokenizers import Tokenizer

        # Prompts are short, so one thread for each of several calls beats several threads for one.
        lanes = min(MAX_LANES, int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1))
        self.lanes = threading.Semaphore(lanes)
        self._engine = Translator(str(folder), compute_type="auto", inter_threads=lanes, intra_threads=1)
        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()

    def reply(self, request: ModelRequest) -> ModelReply:
        prompt = self._tokens("\n\n".join(message.text for message in request.messages if message.text))
        if len(prompt) > MAX_INPUT_TOKENS:
            raise ProviderError(Fault.CONTEXT_OVERFLOW)
        if request.choices:
            text, score = self._choose(prompt, request.choices)
        else:
            text, score = self._write(prompt, min(request.max_output_tokens, MAX_OUTPUT_TOKENS))
        usage = Usage(calls=1, input_tokens=len(prompt), output_tokens=len(self._tokens(text)))
        return ModelReply(Message("assistant", text), usage, score=score)

    def _tokens(self, text: str) -> list[str]:
        # A "</s>" in a chart is text, not the end of the prompt.
        return list(self._tokenizer.tokenize(text, encode_special_tokens=True, truncation=None))

    def _write(self, prompt: list[str], limit: int) -> tuple[str, float]:
        (result,) = self._engine.translate_batch(
            [prompt],
            beam_size=1,
            max_input_length=0,
            max_decoding_length=limit,
            length_penalty=0,
            return_scores=True,
        )
        ids = [self._tokenizer.token_to_id(token) for token in result.hypotheses[0]]
        return self._tokenizer.decode([each for each in ids if each is not None]), math.exp(result.scores[0])

    def _choose(self, prompt: list[str], choices: Sequence[str]) -> tuple[str, float]:
        targets = [self._tokens(choice)[:-1] for choice in choices]
        if all(len(target) == 1 for target in targets):
            # Scoring encodes the prompt again for each choice; one decoding step ranks all single tokens.
            (step,) = self._engine.translate_batch(
                [prompt], beam_size=1, max_input_length=0, max_decoding_length=1, return_logits_vocab=True
            )
            logits = np.array(step.logits[0][0]).ravel()
            scores = np.array([logits[self._tokenizer.token_to_id(token)] for (token,) in targets])
        else:
            scored = self._engine.score_batch([prompt] * len(targets), targets, max_input_length=0)
            scores = np.array([sum(each.log_probs) for each in scored])
        odds = np.exp(scores - scores.max())
        return choices[int(odds.argmax())], float(1 / odds.sum())
