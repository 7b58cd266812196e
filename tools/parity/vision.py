"""The log-probabilities of a conversation's last reply by transformers, in f32, through the model's own processor.

Reads a JSON list of {directory, messages, tools, split, tiles} on standard input. An image is {"type": "image",
"path"}. `split` may be null, for the folder's own setting. `tiles` is a file of RGB bytes, which stand in for the
processor's in a second pass.
"""

import json
import sys

import numpy
import torch
from reference import load
from transformers import AutoProcessor


def encode(processor, messages, tools=None, split=None, **options):
    settings = {} if split is None else {"do_image_splitting": split}
    return processor.apply_chat_template(
        messages,
        tools=tools,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs=settings,
        **options,
    )


def last_reply(model, processor, messages, tools=None, split=None, tiles=None):
    """All the ids up to the reply's end token, where the reply starts, its log-probabilities, and the tiles' bytes."""
    start = encode(processor, messages[:-1], tools, split, add_generation_prompt=True)["input_ids"].shape[1]
    inputs = encode(processor, messages, tools, split)
    ids = inputs["input_ids"][0]
    ids = ids[: start + ids[start:].tolist().index(processor.tokenizer.eos_token_id) + 1]
    pixels = inputs["pixel_values"]
    own = ((pixels[0] + 1) * 127.5).round().to(torch.uint8).permute(0, 2, 3, 1).numpy()
    if tiles is not None:
        pixels = torch.from_numpy(tiles.reshape(own.shape)).permute(0, 3, 1, 2)[None] / 127.5 - 1
    logits = model(input_ids=ids[None], pixel_values=pixels, logits_to_keep=len(ids) - start + 1).logits[0, :-1]
    return ids.tolist(), start, logits.log_softmax(-1).gather(1, ids[start:, None])[:, 0], own


def compare(directory, tiles, **case):
    model, processor = load(directory), AutoProcessor.from_pretrained(directory)
    tokens, _, from_files, own = last_reply(model, processor, **case)
    given = numpy.fromfile(tiles, dtype=numpy.uint8)
    gap = int(numpy.abs(own.ravel().astype(int) - given).max())
    from_pixels = last_reply(model, processor, **case, tiles=given)[2]
    return {"tokens": tokens, "fromFiles": from_files.tolist(), "fromPixels": from_pixels.tolist(), "pixelGap": gap}


if __name__ == "__main__":
    with torch.no_grad():
        print(json.dumps([compare(**case) for case in json.load(sys.stdin)]))
