"""Turns Ghost's own copy of Whisper base into a CTranslate2 int8 model, without PyTorch.

Usage: convert.py SOURCE_FOLDER TARGET_FOLDER
"""

import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

LAYERS = 6
HEADS = 8


class Weights:
    """Copies tensors, by their names in the checkpoint, into the parts of a specification."""

    def __init__(self, path: Path) -> None:
        self.tensors = {name.removeprefix("model."): it for name, it in load_file(path).items()}

    def linear(self, spec: Any, *names: str) -> None:
        """Several layers are stacked into one. Whisper's key projections have no bias."""
        weights = [self.tensors[f"{name}.weight"] for name in names]
        spec.weight = np.concatenate(weights)
        spec.bias = np.concatenate(
            [
                self.tensors.get(f"{name}.bias", np.zeros(len(weight), weight.dtype))
                for name, weight in zip(names, weights, strict=True)
            ]
        )

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def attention(self, spec: Any, name: str, *groups: str) -> None:
        for linear, group in zip(spec.linear, groups, strict=False):
            self.linear(linear, *(f"{name}.{part}_proj" for part in group))
        self.linear(spec.linear[-1], f"{name}.out_proj")
        self.norm(spec.layer_norm, f"{name}_layer_norm")

    def stack(self, spec: Any, name: str) -> None:
        spec.position_encodings.encodings = self.tensors[f"{name}.embed_positions.weight"]
        self.norm(spec.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(spec.layer):
            at = f"{name}.layers.{number}"
            self.attention(layer.self_attention, f"{at}.self_attn", "qkv")
            if name == "decoder":
                self.attention(layer.attention, f"{at}.encoder_attn", "q", "kv")
            self.linear(layer.ffn.linear_0, f"{at}.fc1")
            self.linear(layer.ffn.linear_1, f"{at}.fc2")
            self.norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")


def convert(source: Path, target: Path) -> None:
    weights = Weights(source / "model.safetensors")
    spec = WhisperSpec(LAYERS, HEADS, LAYERS, HEADS)
    weights.stack(spec.encoder, "encoder")
    weights.stack(spec.decoder, "decoder")
    weights.linear(spec.encoder.conv1, "encoder.conv1")
    weights.linear(spec.encoder.conv2, "encoder.conv2")
    embeddings = weights.tensors["decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    tokens += [f"<|{step * 0.02:.2f}|>" for step in range(len(embeddings) - len(tokens))]
    spec.register_vocabulary(tokens)
    spec.config.lang_ids = list(range(ids["<|en|>"], ids["<|translate|>"]))
    # faster-whisper works out the other tokens to suppress from the tokenizer.
    spec.config.suppress_ids = []
    spec.config.suppress_ids_begin = [ids["Ġ"], ids["<|endoftext|>"]]
    spec.config.alignment_heads = [(LAYERS - 1, 0)]

    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
