"""Writes packages/chat/fixtures: small tokenizers, and the ids that transformers gives conversations under each.

    tools/.venv/bin/python tools/parity/chat_fixtures.py SMOLLM2_DIRECTORY

The templates are our own, written to behave as those of the families that they are named for.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import PreTrainedTokenizerFast

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "packages/chat/fixtures"


def say(role, content, **fields):
    return {"role": role, "content": content, **fields}


QUESTION = say("user", "A jar holds 12 figs. What is 12 + 30?")
PROMPTS = [
    [QUESTION],
    [say("system", "Answer in English."), QUESTION],
    [say("system", "Trailing space. \n"), say("user", "\n  It's naïve: 数学 🙂\tcafe\u0301 , WE'LL see\r\n\n")],
    [say("system", ""), say("user", "")],
    [say("user", "Sum  1234567 and  89 ,\n\n  5 times.")],
    [QUESTION, say("assistant", "The answer is 42."), say("user", "And twice that?")],
    [QUESTION, say("assistant", "add(12, 30)"), say("tool", "42")],
]
REPLIES = [
    say("assistant", "The answer is 42."),
    say("assistant", "The answer is 42.", reasoning_content="12 + 30 = 42."),
]

# Keeps thinking only since the last user message, and writes a tool's reply as the user's.
QWEN3 = r"""
{%- set state = namespace(asked=-1) %}
{%- for m in messages %}{% if m.role == 'user' %}{% set state.asked = loop.index0 %}{% endif %}{% endfor %}
{%- for m in messages %}
  {%- if m.role == 'tool' %}
    {{- '<|im_start|>user\n<tool_response>\n' + m.content + '\n</tool_response>' }}
  {%- elif m.role == 'assistant' and loop.index0 > state.asked and (loop.last or m.reasoning_content) %}
    {{- '<|im_start|>assistant\n<think>\n' + (m.reasoning_content or '').strip('\n') + '\n</think>\n\n' }}
    {{- m.content.lstrip('\n') }}
  {%- else %}
    {{- '<|im_start|>' + m.role + '\n' + m.content }}
  {%- endif %}
  {{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
  {{- '<|im_start|>assistant\n' }}
  {%- if enable_thinking is defined and not enable_thinking %}{{ '<think>\n\n</think>\n\n' }}{% endif %}
{%- endif %}"""

# Always writes a system turn with a date, and trims every message.
LLAMA3 = r"""
{%- macro header(role) %}{{ '<|start_header_id|>' + role + '<|end_header_id|>\n\n' }}{% endmacro %}
{{- bos_token + header('system') + 'Date: ' + (date_string or strftime_now('%d %b %Y')) + '\n\n' }}
{%- if messages[0].role == 'system' %}{{ messages[0].content | trim }}{% endif %}
{{- '<|eot_id|>' }}
{%- for m in messages if m.role != 'system' %}
  {{- header('ipython' if m.role == 'tool' else m.role) + (m.content | trim) + '<|eot_id|>' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ header('assistant') }}{% endif %}"""

# Supplies a system message of its own when there is none.
SMOLLM = r"""
{%- if messages[0].role != 'system' %}{{ '<|im_start|>system\nYou are a small model<|im_end|>\n' }}{% endif %}
{%- for m in messages %}{{ '<|im_start|>' + m.role + '\n' + m.content + '<|im_end|>\n' }}{% endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"""

# Opens the thinking in the generation prompt, and never renders any. The system message has no framing.
R1 = r"""
{{- bos_token }}
{%- for m in messages %}
  {%- if m.role == 'system' %}{{ m.content }}
  {%- elif m.role == 'assistant' %}{{ '<|assistant|>' + m.content.split('</think>')[-1] + eos_token }}
  {%- else %}{{ '<|user|>' + m.content }}{% endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|assistant|><think>\n' }}{% endif %}"""

# Marks roles with plain text, over a SentencePiece vocabulary.
ZEPHYR = r"""
{%- for m in messages %}{{ '<|' + m.role + '|>\n' + m.content + eos_token + '\n' }}{% endfor %}
{%- if add_generation_prompt %}{{ '<|assistant|>\n' }}{% endif %}"""

CORPUS = [m["content"] for prompt in PROMPTS for m in prompt] + ["system user assistant think.\n\n"] * 4
WORDS = r"(?i:'[st]|'ll)| ?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+\n*|\s*\n+|\s+(?!\S)|\s+"


def byte_level(special, tags=()):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(WORDS), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(
        CORPUS, trainers.BpeTrainer(vocab_size=330, initial_alphabet=alphabet, show_progress=False)
    )
    tokenizer.add_special_tokens(special)
    tokenizer.add_tokens([AddedToken(tag, normalized=False) for tag in tags])
    return tokenizer


def sentence_piece():
    pieces = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁", *"Taehnrsw"]
    merges = [("▁", "T"), ("h", "e"), ("▁T", "he"), ("T", "he"), ("▁", "a"), ("e", "r")]
    vocabulary = {piece: index for index, piece in enumerate(pieces + [a + b for a, b in merges])}
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", byte_fallback=True, fuse_unk=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.decoder = decoders.Sequence(
        [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    )
    tokenizer.add_special_tokens(pieces[:3])
    return tokenizer


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


def write_family(name, tokenizer, template, **tokens):
    directory = FIXTURES / name
    write_json(directory / "tokenizer.json", json.loads(tokenizer.to_str()))
    write_json(directory / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast", **tokens})
    (directory / "chat_template.jinja").write_text(template.lstrip() + "\n", encoding="utf-8")
    return directory


def write_tiny(directory):
    script = (
        "import('./packages/chat/src/tiny-tokenizer.ts')"
        ".then((m) => m.writeTinyTokenizer(process.argv[1], { words: ['<think>', '</think>', 'answer'] }))"
    )
    subprocess.run(["node", "--import", "tsx", "-e", script, directory], cwd=ROOT, check=True)
    return directory


def expected_ids(directory):
    # AutoTokenizer would swap SmolLM2's pre-tokenizer for GPT-2's, and lose the rule that splits off digits.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(directory)

    def encode(messages, **options):
        return tokenizer.apply_chat_template(messages, return_dict=False, date_string="26 Jul 2024", **options)

    def as_written(reply):
        if "reasoning_content" not in reply or "reasoning_content" in tokenizer.chat_template:
            return reply
        return say("assistant", f"<think>{reply['reasoning_content']}</think>{reply['content']}")

    return {
        "prompts": [encode(prompt, add_generation_prompt=True) for prompt in PROMPTS],
        "conversations": [encode([QUESTION, as_written(reply)]) for reply in REPLIES],
    }


def main(smollm2):
    chatml = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    think = ["<think>", "</think>"]
    llama = ["<|begin_of_text|>", "<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"]
    r1 = ["<|bos|>", "<|eos|>", "<|user|>", "<|assistant|>"]
    qwen = byte_level(chatml, [*think, "<tool_response>", "</tool_response>"])
    with tempfile.TemporaryDirectory() as scratch:
        directories = {
            "qwen3": write_family("qwen3", qwen, QWEN3, eos_token=chatml[2]),
            "llama3": write_family("llama3", byte_level(llama), LLAMA3, bos_token=llama[0], eos_token=llama[3]),
            "smollm": write_family("smollm", byte_level(chatml), SMOLLM, eos_token=chatml[2]),
            "r1": write_family("r1", byte_level(r1, think), R1, bos_token=r1[0], eos_token=r1[1]),
            "zephyr": write_family("zephyr", sentence_piece(), ZEPHYR, eos_token="</s>"),
            "tiny": write_tiny(scratch),
            "SmolLM2-135M-Instruct": smollm2,
        }
        ids = {name: expected_ids(directory) for name, directory in directories.items()}
    conversations = [[QUESTION, reply] for reply in REPLIES]
    write_json(FIXTURES / "expected.json", {"prompts": PROMPTS, "conversations": conversations, "ids": ids})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
