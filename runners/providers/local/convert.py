"""FLAN-T5's published weights, rewritten as 8-bit CTranslate2 without torch."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from runners.retrieval.model_files import download

Weights = dict[str, Any]


def convert(model: str, target: Path) -> None:
    print(f"Fetching {model} and converting it for this machine. This happens once.", file=sys.stderr)
    config = json.loads(download(model, "config.json").read_bytes())
    shutil.copyfile(download(model, "tokenizer.json"), target / "tokenizer.json")
    weights = load_file(download(model, "model.safetensors"))

    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        pre_norm=True,
        rms_norm=True,
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
    )
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = weights["shared.weight"]
    spec.decoder.projection.weight = weights["lm_head.weight"]
    for side in ("encoder", "decoder"):
        _fill_stack(getattr(spec, side), side, weights, config["relative_attention_max_distance"])

    tokenizer = Tokenizer.from_file(target / "tokenizer.json").compile()
    # The embedding table has more rows than the tokenizer has tokens.
    tokens = [tokenizer.id_to_token(row) or f"<unused_{row}>" for row in range(config["vocab_size"])]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))


def _fill_stack(stack: Any, side: str, weights: Weights, max_distance: int) -> None:
    def weight(*names: str) -> Any:
        return np.concatenate([weights[f"{side}.{name}.weight"] for name in names])

    def fill_attention(attention: Any, sublayer: str, kind: str, fused: tuple[str, ...]) -> None:
        attention.queries_scale = 1.0
        attention.layer_norm.gamma = weight(f"{sublayer}.layer_norm")
        for linear, parts in zip(attention.linear, fused, strict=True):
            linear.weight = weight(*(f"{sublayer}.{kind}.{part}" for part in parts))

    stack.scale_embeddings = False
    stack.layer_norm.gamma = weight("final_layer_norm")
    # Only the first block stores the position bias, and every block uses it.
    position_bias = weight("block.0.layer.0.SelfAttention.relative_attention_bias")
    for number, layer in enumerate(stack.layer):
        block = f"block.{number}.layer"
        fill_attention(layer.self_attention, f"{block}.0", "SelfAttention", ("qkv", "o"))
        layer.self_attention.relative_attention_bias = position_bias
        layer.self_attention.relative_attention_max_distance = np.int32(max_distance)
        if side == "decoder":
            fill_attention(layer.attention, f"{block}.1", "EncDecAttention", ("q", "kv", "o"))
        last = f"{block}.{2 if side == 'decoder' else 1}"
        layer.ffn.layer_norm.gamma = weight(f"{last}.layer_norm")
        layer.ffn.linear_0.weight = weight(f"{last}.DenseReluDense.wi_0")
        layer.ffn.linear_0_noact.weight = weight(f"{last}.DenseReluDense.wi_1")
        layer.ffn.linear_1.weight = weight(f"{last}.DenseReluDense.wo")
