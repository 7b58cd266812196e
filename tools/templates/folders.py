"""Writes a tokenizer's folder for each published chat template, and prints what it wrote as JSON.

    python folders.py OUT MISTRAL_COMMON_SITE

Templates come from the hub, from TRL's package and from mistral-common. Where a family's own tokenizer is not
at hand, a stand-in has that family's pipeline and added tokens over another's vocabulary.
"""

import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

OUT = Path(sys.argv[1])
sys.path.append(sys.argv[2])

from huggingface_hub import snapshot_download, utils  # noqa: E402
from mistral_common.integrations.chat_templates.template_generator import (  # noqa: E402
    TemplateConfig,
    build_chat_template,
)
from mistral_common.tokens.tokenizers.base import TokenizerVersion  # noqa: E402
from sentencepiece import sentencepiece_model_pb2  # noqa: E402
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers  # noqa: E402
from transformers.integrations.mistral.tokenizer import MistralConverter  # noqa: E402

utils.disable_progress_bars()
TRL = Path(find_spec("trl").origin).parent / "chat_templates"
MISTRAL = Path(sys.argv[2]) / "mistral_common/data"
STAND_IN_SIZE = 12_000


def from_hub(name):
    return Path(snapshot_download(name, allow_patterns=["*token*.json", "*config.json", "*.jinja"]))


SMOLLM3 = from_hub("HuggingFaceTB/SmolLM3-3B")


def with_tokens(tokenizer, special, plain="", **options):
    tokenizer.add_special_tokens([AddedToken(token, normalized=False, **options) for token in special.split()])
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in plain.split()])
    return tokenizer


def byte_level(special, plain="", digits="{1,3}", normalizer=None):
    """The commonest tokens of Llama 3's vocabulary, which SmolLM3 has."""
    model = json.loads((SMOLLM3 / "tokenizer.json").read_text(encoding="utf-8"))["model"]
    vocabulary = {piece: index for piece, index in model["vocab"].items() if index < STAND_IN_SIZE}
    merges = [(a, b) for a, b in model["merges"] if all(piece in vocabulary for piece in (a, b, a + b))]
    words = (
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
        + digits
        + r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )
    tokenizer = Tokenizer(models.BPE(vocabulary, merges))
    tokenizer.normalizer = normalizer
    split = pre_tokenizers.Split(Regex(words), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    tokenizer.decoder = decoders.ByteLevel()
    return with_tokens(tokenizer, special, plain)


def sentence_piece(file, space):
    """`space` is where one is put before text: nowhere, at the `first` text of a sequence, or at `each`."""
    proto = sentencepiece_model_pb2.ModelProto.FromString((MISTRAL / file).read_bytes())
    ids = {piece.piece: index for index, piece in enumerate(proto.pieces)}
    words = [piece.piece for piece in sorted(proto.pieces, key=lambda p: -p.score) if piece.type == piece.NORMAL]
    merges = [(w[:i], w[i:]) for w in words for i in range(1, len(w)) if w[:i] in ids and w[i:] in ids]
    tokenizer = Tokenizer(models.BPE(ids, merges, unk_token="<unk>", byte_fallback=True, fuse_unk=True))
    if space == "first":
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    else:
        tokenizer.normalizer = normalizers.Sequence(
            [*([normalizers.Prepend("▁")] if space else []), normalizers.Replace(" ", "▁")]
        )
    strip = [decoders.Strip(" ", 1, 0)] if space else []
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), *strip]
    )
    return with_tokens(tokenizer, " ".join(p.piece for p in proto.pieces if p.type in (p.CONTROL, p.UNKNOWN)))


def gemma():
    """Its added tokens are thousands, and some are white space."""
    tokenizer = sentence_piece("tokenizer.model.v1", None)
    tokenizer.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_previous")
    runs = [character * count for character in "\n\t▁" for count in range(1 + (character == "▁"), 32)]
    tokenizer.add_tokens([AddedToken(token, normalized=False) for token in runs])
    unused = " ".join(f"<unused{index}>" for index in range(6000))
    return with_tokens(tokenizer, "<bos> <eos> <start_of_turn> <end_of_turn>", unused)


def tekken(more=""):
    return with_tokens(MistralConverter(str(MISTRAL / "tekken_240718.json")).converted(), more)


def of_trl(names):
    return {name: (TRL / f"{name}.jinja").read_text(encoding="utf-8") for name in names.split()}


def of_mistral(versions, spm=False):
    configs = {name: TemplateConfig(TokenizerVersion(name), spm=spm) for name in versions.split()}
    return {f"mistral-common-{name}{'-spm' * spm}": build_chat_template(config) for name, config in configs.items()}


CHATML = "<|endoftext|> <|im_start|> <|im_end|>"
HERMES = "<tool_call> </tool_call> <tool_response> </tool_response> <think> </think>"
LLAMA = "<|begin_of_text|> <|end_of_text|> <|start_header_id|> <|end_header_id|> <|eom_id|> <|eot_id|> <|python_tag|>"
LFM2 = " ".join(f"<|tool_{part}_{side}|>" for part in ("list", "call", "response") for side in ("start", "end"))
PHI = "<|endoftext|> <|assistant|> <|system|> <|end|> <|user|>"
MISTRAL_TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}
QWEN = """qwen2_5 qwen3 qwen3_v2 qwen3_instruct_2507 qwen3_thinking_2507 qwen3_coder qwen3_coder_v2 qwen3_coder_next
    qwen3_5_think qwen3_5_nothink qwen3_5_think_training qwen3_6"""

# Each is the kind of tokenizer, the tokenizer, its named tokens and its templates.
FAMILIES = [
    (
        "stand-in",
        byte_level(LLAMA),
        {"bos_token": "<|begin_of_text|>", "eos_token": "<|eot_id|>"},
        of_trl("llama3 llama3_1 llama3_2"),
    ),
    ("stand-in", byte_level(CHATML, HERMES, "", normalizers.NFC()), {"eos_token": "<|im_end|>"}, of_trl(QWEN)),
    (
        "stand-in",
        byte_level(f"<|startoftext|> {CHATML} {LFM2}", "<think> </think>"),
        {"bos_token": "<|startoftext|>", "eos_token": "<|im_end|>"},
        of_trl("lfm2 lfm2_v2 lfm2_v3 lfm2_2_5 lfm2_2_5_v2 lfm2_2_5_v3 lfm2_2_5_v4"),
    ),
    (
        "stand-in",
        gemma(),
        {"bos_token": "<bos>", "eos_token": "<eos>"},
        of_trl("gemma3"),
    ),
    (
        "stand-in",
        with_tokens(sentence_piece("tokenizer.model.v1", "each"), PHI, rstrip=True),
        {"bos_token": "<s>", "eos_token": "<|endoftext|>"},
        of_trl("phi3 phi3_5"),
    ),
    ("stand-in", with_tokens(byte_level(""), PHI, rstrip=True), {"eos_token": "<|endoftext|>"}, of_trl("phi4_mini")),
    ("real", sentence_piece("tokenizer.model.v1", "first"), MISTRAL_TOKENS, of_trl("mistral mistral_v2")),
    (
        "real",
        sentence_piece("mistral_instruct_tokenizer_240323.model.v3", "first"),
        MISTRAL_TOKENS,
        of_mistral("v3", spm=True),
    ),
    (
        "real",
        sentence_piece("mistral_instruct_tokenizer_241114.model.v7", "first"),
        MISTRAL_TOKENS,
        of_mistral("v7", spm=True),
    ),
    ("real", tekken(), MISTRAL_TOKENS, of_mistral("v3")),
    (
        "stand-in",
        tekken("[SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT] [ARGS] [CALL_ID] [THINK] [/THINK]"),
        MISTRAL_TOKENS,
        {**of_mistral("v7 v11 v13"), **of_trl("mistral_medium_3_5")},
    ),
]
HUB = [
    "ibm-granite/granite-4.0-350m",
    "ibm-granite/granite-3.1-1b-a400m-instruct",
    "HuggingFaceTB/SmolLM3-3B",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]

written = {}
for repository in HUB:
    name = repository.split("/")[1]
    (OUT / name).mkdir(parents=True)
    for pattern in ("*token*.json", "generation_config.json", "*.jinja"):
        for file in from_hub(repository).glob(pattern):
            shutil.copyfile(file, OUT / name / file.name)
    written[name] = "real"
for kind, tokenizer, tokens, templates in FAMILIES:
    for name, template in templates.items():
        (OUT / name).mkdir(parents=True)
        tokenizer.save(str(OUT / name / "tokenizer.json"), pretty=False)
        (OUT / name / "tokenizer_config.json").write_text(json.dumps(tokens))
        (OUT / name / "chat_template.jinja").write_text(template, encoding="utf-8")
        written[name] = kind
print(json.dumps(written))
