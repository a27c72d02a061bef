"""Print the chunk that shares the most rare words with a question: ask.py CHUNKS QUESTION"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


chunks = [json.loads(line) for line in Path(sys.argv[1]).read_text("utf-8").splitlines()]
having = Counter(word for chunk in chunks for word in words(chunk["text"]))
best = max(chunks, key=lambda chunk: sum(1 / having[word] for word in words(chunk["text"]) & words(sys.argv[2])))
place = "".join(f", {unit} {best[unit][0]}-{best[unit][1]}" for unit in ("lines", "pages") if best[unit])
print(f"{best['source']}{place}\n{best['text'].strip()}")
