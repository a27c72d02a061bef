"""Parse a folder with Ray Data, on this machine or on the cluster that RAY_ADDRESS names.

    pip install 'ray[data]'
    python examples/cluster/ray_data.py texts trees 8

Every node needs rsttools and the two folders. Run it again to finish what was killed.
"""

import sys
from pathlib import Path

import ray

import rsttools


class Parse:
    """An actor, which loads the model once."""

    def __init__(self) -> None:
        self.pipeline = rsttools.load(threads=1)

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        try:
            rsttools.write(map(self.pipeline.parse, rsttools.read(row["text"])), row["tree"])
        except rsttools.DataError as error:
            return {"error": str(error)}
        return {"error": ""}


def main(texts: str, trees: str, actors: str = "2") -> int:
    files = {text: Path(trees, f"{text.stem}.dis").resolve() for text in sorted(Path(texts).resolve().glob("*.txt"))}
    rows = [{"text": str(text), "tree": str(tree)} for text, tree in files.items() if not tree.exists()]
    if not rows:
        return 0
    pool = ray.data.ActorPoolStrategy(min_size=1, max_size=int(actors))
    results = ray.data.from_items(rows).map(Parse, compute=pool, num_cpus=1)
    errors = [row["error"] for row in results.iter_rows() if row["error"]]
    for error in errors:
        print(error, file=sys.stderr)
    return 1 if errors else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
