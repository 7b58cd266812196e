"""A peer's end of the protocol that side.ts describes."""

import json
import os
import resource
import sys
from pathlib import Path

job = json.loads(Path(sys.argv[-1]).read_text())

# Whatever the libraries print goes to standard error, so that standard output holds only replies.
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)


def rounds():
    """The prompts of each round, once it is this side's turn."""
    for line in sys.stdin:
        yield job["rounds"][int(line)]


def reply(tokens, seconds, setup):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        json.dumps({"tokens": tokens, "seconds": seconds, "peakBytes": peak, "setup": setup}), file=replies, flush=True
    )
