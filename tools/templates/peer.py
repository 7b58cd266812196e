"""Answers each line of JSON with what transformers' apply_chat_template gives: `ids` and `text`, or `error`."""

import json
import sys
from functools import lru_cache

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerFast

# AutoTokenizer would swap some pre-tokenizers for those of its own classes.
load = lru_cache(2)(PreTrainedTokenizerFast.from_pretrained)


def python_call(call):
    values = (
        json.dumps(v, ensure_ascii=False) if isinstance(v, (str, list, dict)) else v for v in call["arguments"].values()
    )
    return (
        f"{call['name']}({', '.join(f'{key}={value}' for key, value in zip(call['arguments'], values, strict=True))})"
    )


# For templates that pass over `tool_calls`, whose users put a reply's calls in its text as the model wrote them.
IN_TEXT = {
    "hermes": lambda text, calls: "\n".join(
        [text] * bool(text) + [f"<tool_call>\n{json.dumps(call, ensure_ascii=False)}\n</tool_call>" for call in calls]
    ),
    "granite": lambda text, calls: f"{text}<|tool_call|>{json.dumps(calls, ensure_ascii=False)}",
    "python": lambda text, calls: f"{text}<|tool_call_start|>[{', '.join(map(python_call, calls))}]<|tool_call_end|>",
}


def answer(folder, messages, parses=False, in_text=None, **options):
    for message in messages:
        calls = [call["function"] for call in message.get("tool_calls", [])]
        for call in calls if parses else []:
            call["arguments"] = json.loads(call["arguments"])
        if calls and in_text:
            message["content"] = IN_TEXT[in_text](message["content"], calls)
    tokenizer = load(folder)
    try:
        text = tokenizer.apply_chat_template(messages, tokenize=False, **options)
        return {"text": text, "ids": tokenizer.apply_chat_template(messages, return_dict=False, **options)}
    except (TemplateError, TypeError) as error:
        return {"error": str(error)}


for line in sys.stdin:
    print(json.dumps(answer(**json.loads(line))), flush=True)
