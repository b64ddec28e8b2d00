"""A real small chat model behind llama.cpp's server, on loopback."""

import json
import socket
import subprocess
from contextlib import contextmanager, suppress

import numpy as np

from runners.retrieval.model_files import download, ensure, model_folder
from settings.environment import Settings
from tests.support.servers import free_port, until

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
# The model's own template drops tools without a word. It calls one only after a worked example.
TEMPLATE = """\
{%- for message in messages %}
{%- if tools and loop.first %}<|im_start|>system
You can call these tools:
{% for tool in tools %}{{ tool | tojson }}
{% endfor %}<|im_end|>
{% endif %}<|im_start|>{{ 'user' if message.role == 'tool' else message.role }}
{{ message.content or '' }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% if tools and loop.first %}<|im_start|>user
<document id="d1">Pulse 72 today.</document> <field>Pulse?</field><|im_end|>
<|im_start|>assistant
<tool_call>
{"name": "submit_answer", "arguments": {"citations": [{"document_id": "d1", "quote": "Pulse 72 today."}], \
"value": "72", "confidence": 0.9}}
</tool_call><|im_end|>
{% endif %}
{%- endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}"""


@contextmanager
def serving(program):
    """The base URL of a running server."""
    weights = ensure(model_folder(Settings(), MODEL), _convert) / "model.gguf"
    port = free_port()
    command = [
        program,
        "-m",
        weights,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "-c",
        "8192",
        "-np",
        "1",
        "-t",
        "1",
    ]
    command += ["--jinja", "--chat-template", TEMPLATE, "--seed", "1", "--log-disable"]
    with subprocess.Popen(command) as server:
        try:
            until(lambda: _healthy(server, port), what="llama-server")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _healthy(server, port):
    assert server.poll() is None, "llama-server ended"
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1) as connection:
        connection.sendall(b"GET /health HTTP/1.0\r\n\r\n")
        return b" 200 " in connection.recv(32)
    return False


def _convert(target):
    import gguf
    from safetensors import deserialize

    config = json.loads(download(MODEL, "config.json").read_bytes())
    tokenizer = json.loads(download(MODEL, "tokenizer.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    out = gguf.GGUFWriter(target / "model.gguf", "llama")
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_rope_freq_base(config["rope_theta"])

    vocabulary, special = tokenizer["model"]["vocab"], {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types(
        [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens]
    )
    out.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in deserialize(download(MODEL, "model.safetensors").read_bytes()):
        # bfloat16 is the top half of a float32.
        weight = (np.frombuffer(stored["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        weight = weight.reshape(stored["shape"])
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where these weights pair the two halves of a head.
            weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weight.ndim == 2 else gguf.GGMLQuantizationType.F32
        out.add_tensor(
            names.get_name(name, try_suffixes=(".weight",)), gguf.quantize(weight, kind), raw_dtype=kind
        )
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()
