"""Parse a folder of records with Dask. Each file in it is a partition, and gives one file of trees.

    pip install 'dask[distributed]'
    python examples/cluster/dask_job.py records trees --model en-fast --workers 8

Run it again to finish what was killed, or after a partition has changed.
With --scheduler it uses your cluster, where every worker needs rsttools and the two folders.
"""

import argparse
import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

from distributed import Client, LocalCluster, as_completed

import rsttools


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp_of(result: Path) -> Path:
    """A hidden file that says what the result was made from."""
    return result.with_name(f".{result.name}.stamp")


def is_untouched(result: Path) -> bool:
    return stamp_of(result).exists() and json.loads(stamp_of(result).read_text())["result"] == digest(result)


def parse_partition(
    partition: Path, result: Path, model: str | None, format: str, reading: dict[str, str], settings: list[str]
) -> tuple[list[str], list[str]]:
    """Runs on a worker, and returns the trees' ids, and a line for each bad record."""
    made_from = [digest(partition), reading, *settings]
    if result.exists():
        if not is_untouched(result):
            return [], [f"{result}: somebody has changed it, so it stays as it is; delete it to have it made again"]
        stamp = json.loads(stamp_of(result).read_text())
        if stamp["made_from"] == made_from:
            return stamp["ids"], stamp["errors"]
        result.unlink()
    records = rsttools.read(partition, on_error="return", **reading)
    parsed = list(rsttools.load(model, threads=1).parse_many(records, on_error="return"))
    documents = [item for item in parsed if isinstance(item, rsttools.Document)]
    ids, errors = [tree.id for tree in documents], [str(item) for item in parsed if isinstance(item, Exception)]
    if documents:
        # The result gets its name last, so a killed worker leaves nothing that looks finished.
        unfinished = result.with_name(f".{result.name}.unfinished")
        rsttools.write(documents, unfinished, format)
        stamp = {"made_from": made_from, "result": digest(unfinished), "ids": ids, "errors": errors}
        stamp_of(result).write_text(json.dumps(stamp))
        unfinished.replace(result)
    return ids, errors


def names_of(partitions: list[Path], folder: Path) -> list[str]:
    """For the ids of records that have none: the path below the folder, with its extension only if two need it."""
    paths = [path.relative_to(folder).as_posix() for path in partitions]
    stems = [Path(path.removesuffix(".gz")).with_suffix("").as_posix() for path in paths]
    counts = Counter(stems)
    return [stem if counts[stem] == 1 else path for stem, path in zip(stems, paths, strict=True)]


def files_in(folder: Path) -> list[Path]:
    """With those of its subfolders, but without hidden files and markers such as Spark's `_SUCCESS`."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if not any(part[0] in "._" for part in path.relative_to(folder).parts)]


def connect(scheduler: str | None, workers: int) -> Client:
    if scheduler:
        return Client(scheduler)
    return Client(LocalCluster(host="127.0.0.1", dashboard_address=None, n_workers=workers, threads_per_worker=1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", type=Path, help="a folder of JSON Lines, CSV or Parquet files")
    parser.add_argument("trees", type=Path, help="the folder to write to")
    parser.add_argument("--model", help="a shipped model or a model folder; by default, that of each text's language")
    parser.add_argument("--to", choices=["json", "conllu", "dis", "rsd"], default="json")
    parser.add_argument("--text-field", metavar="NAME", help="the field that holds the text; by default, text")
    parser.add_argument("--id-field", metavar="NAME", help="the field that holds the id; by default, id")
    parser.add_argument("--workers", type=int, default=2, help="how many to start on this machine")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a cluster to use in their place")
    parser.add_argument("--delete-stale", action="store_true", help="delete results whose partition is gone")
    options = parser.parse_args()
    records, trees = options.records.resolve(), options.trees.resolve()
    results = {path: trees / f"{path.relative_to(records)}.{options.to}" for path in files_in(records)}
    if not results or trees.is_relative_to(records):
        parser.error("give a folder that holds files of records, and a folder outside it for the trees")

    model, weights = options.model, []
    if model and Path(model).is_dir():
        model, weights = str(Path(model).resolve()), files_in(Path(model))
    settings = [rsttools.__version__, str(model), *map(digest, weights)]
    fields = {"text_field": options.text_field, "id_field": options.id_field}
    status, ids = 0, Counter()
    with connect(options.scheduler, options.workers) as client:
        tasks = [
            client.submit(parse_partition, *pair, model, options.to, {"id": name, **fields}, settings)
            for pair, name in zip(results.items(), names_of(list(results), records), strict=True)
        ]
        for task in as_completed(tasks):
            new_ids, errors = ([], [task.exception()]) if task.exception() else task.result()
            ids.update(new_ids)
            for error in errors:
                print(error, file=sys.stderr)
                status = 1
        client.cancel(tasks)  # Or the scheduler warns that their results are lost.
        if client.cluster:
            client.shutdown()

    if repeated := sorted(id for id, count in ids.items() if count > 1):
        print(f"ids that are in several partitions: {len(repeated)}, such as {repeated[0]}", file=sys.stderr)
    for stale in sorted(set(files_in(trees)) - set(results.values())):
        if stale.suffix == f".{options.to}" and stamp_of(stale).exists():
            if options.delete_stale and is_untouched(stale):
                stale.unlink()
                stamp_of(stale).unlink()
            else:
                print(f"{stale}: its partition is gone; --delete-stale deletes it if it is untouched", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
