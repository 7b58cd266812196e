"""A reward function for TRL's GRPOTrainer that calls `temperkit judge serve`. It needs only the standard library."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener


def judge_reward(url, token=None, timeout=3600, **settings):
    """`settings` go into every request: `criterion`, and in tokens `baseTokens`, `budget` and `multiplier`."""
    headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})}
    opener = build_opener(ProxyHandler({}))

    def grade(rows):
        candidates = [
            {"text": completion if isinstance(completion, str) else completion[-1]["content"], "tokens": len(ids)}
            for _, completion, ids in rows
        ]
        body = json.dumps({"prompt": rows[0][0], "candidates": candidates, **settings}).encode()
        try:
            with opener.open(Request(f"{url}/grade", body, headers), timeout=timeout) as response:
                return json.load(response)["rewards"]
        except HTTPError as error:
            # A bad request or the spending cap should stop training. A group that the judge fails on gets None.
            raise RuntimeError(f"The judge answered {error.code}: {error.read().decode()}") from None

    def judge(prompts, completions, completion_ids, **_):
        # TRL repeats each prompt, once for each of its completions.
        rows = zip(prompts, completions, completion_ids, strict=True)
        groups = [list(group) for _, group in groupby(rows, key=lambda row: row[0])]
        with ThreadPoolExecutor(8) as pool:
            return [reward for rewards in pool.map(grade, groups) for reward in rewards]

    return judge
