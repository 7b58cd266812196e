"""Writes a tiny random Idefics3 with its tokenizer and processor, two pictures and what transformers makes of them.

expected.json has a text sequence, as every fixture's does, and conversations with the pictures. The gradients are those
of the mean log-probability of the first conversation's reply.
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import numpy
import torch
from make_fixtures import SHARED, randomize
from PIL import Image
from reference import load, logprobs
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import (
    AutoProcessor,
    Idefics3Config,
    Idefics3ForConditionalGeneration,
    Idefics3ImageProcessor,
    Idefics3Processor,
    PreTrainedTokenizerFast,
)
from vision import last_reply

END = "<end_of_utterance>"
PLACES = [f"<row_{row}_col_{column}>" for row in (1, 2, 3) for column in (1, 2, 3)]
SPECIAL = [END, "<image>", "<fake_token_around_image>", "<global-img>", *PLACES]
# It takes only lists of parts, and writes no space before a leading image.
TEMPLATE = (
    "{% for turn in messages %}{{ turn.role }}:{% for part in turn.content %}"
    "{% if part.type == 'image' %}<image>{% else %}{{ ' ' if loop.first else '' }}{{ part.text }}{% endif %}"
    "{% endfor %}<end_of_utterance>{% endfor %}{% if add_generation_prompt %}assistant:{% endif %}"
)
TOWER = {"hidden_size": 18, "intermediate_size": 21, "num_hidden_layers": 2, "num_attention_heads": 3}


def write_model(directory):
    vocabulary = {piece: index for index, piece in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    backend = Tokenizer(models.BPE(vocabulary, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(SPECIAL)
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, eos_token=END, pad_token=END)
    images = Idefics3ImageProcessor(size={"longest_edge": 48}, max_image_size={"longest_edge": 16})
    Idefics3Processor(images, tokenizer, image_seq_len=4, chat_template=TEMPLATE).save_pretrained(directory)

    ids = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": None}
    config = Idefics3Config(
        text_config=SHARED
        | ids
        | {"model_type": "llama", "vocab_size": len(tokenizer), "max_position_embeddings": 2048},
        vision_config=TOWER | {"image_size": 16, "patch_size": 4},
        image_token_id=tokenizer.convert_tokens_to_ids("<image>"),
        scale_factor=2,
        pad_token_id=None,
    )
    model = Idefics3ForConditionalGeneration(config)
    randomize(model)
    model.to(torch.bfloat16).save_pretrained(directory)


def conversations(directory):
    def image(name):
        return {"type": "image", "path": str(directory / name)}

    def turn(role, *parts):
        return {"role": role, "content": [{"type": "text", "text": p} if isinstance(p, str) else p for p in parts]}

    first = turn("user", image("wide.png"), "What is it?")
    second = turn("user", "And ", image("tall.png"), " here?")
    both = [first, turn("assistant", "Noise."), second, turn("assistant", "More of it.")]
    return [(both, False), (both, True)]


def write(directory):
    shutil.rmtree(directory, ignore_errors=True)
    write_model(directory)
    random = numpy.random.default_rng(0)
    Image.fromarray(random.integers(0, 256, (23, 37, 3), dtype=numpy.uint8)).save(directory / "wide.png")
    Image.fromarray(random.integers(0, 256, (61, 14, 3), dtype=numpy.uint8)).save(directory / "tall.png")

    model, processor = load(directory), AutoProcessor.from_pretrained(directory)
    tokens = torch.randint(256, (41,)).tolist()
    cases = []
    for messages, split in conversations(directory):
        ids, start, values, tiles = last_reply(model, processor, messages, split=split)
        if not cases:
            values.mean().backward()
        named = json.loads(json.dumps(messages).replace(f"{directory}/", ""))
        scored = {"tokens": ids, "start": start, "logprobs": [round(value, 7) for value in values.tolist()]}
        cases.append(
            {"messages": named, "split": split, **scored, "tiles": hashlib.sha256(tiles.tobytes()).hexdigest()}
        )
    text = [round(value, 7) for value in logprobs(model, tokens).tolist()]
    record = {"formatVersion": 1, "tokens": tokens, "logprobs": text, "conversations": cases}
    (directory / "expected.json").write_text(json.dumps(record) + "\n")
    gradients = {name: value.grad for name, value in model.named_parameters() if "text_model" in name}
    save_file(gradients, directory / "gradients.safetensors")


if __name__ == "__main__":
    torch.manual_seed(0)
    write(Path(sys.argv[1]).resolve() / "idefics3")
