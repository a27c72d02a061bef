"""Whatever happens to a project, no hand edit is lost, and a rerun gives what a first run would.

The sequences are seeded. `SEEDS=20` tries that many for each format.
"""

import os
import random
import re
import shutil
from itertools import count

import pytest

import rsttools
from rsttools.formats.catalog import FORMATS
from tests.forking import call

pytestmark = pytest.mark.slow

READ_AND_WRITTEN = [name for name, format in FORMATS.items() if format.read and format.write]
STEPS = 24
PARSE = "rst-parse --model en-fast --lang en --threads 1"
LABEL = re.compile(r"(?<=[\t\"=: ])(?:causal|adversative|explanation|contingency|context)-[a-z]+")


class Project:
    """A folder of texts and one of results, with what a person expects of them."""

    def __init__(self, folder, format, seed):
        self.root, self.format, self.random = folder / "project", format, random.Random(f"{format} {seed}")
        self.numbers = count(1)
        self.edits = {}
        """The word that each corrected result must still have."""
        self.history = []
        self.log = []
        (self.root / "texts").mkdir(parents=True)
        self.write_text("kept.txt")
        self.write_table()
        self.rerun()

    def call(self, command, status=None, **options):
        done = call(command, cwd=self.root, status=status, **options)
        self.log.append((command, done.returncode, done.stderr))
        return done

    def files(self, folder):
        top = self.root / folder
        paths = (path for path in sorted(top.rglob("*")) if path.is_file())
        return {name: path for path in paths if "/." not in "/" + (name := str(path.relative_to(top)))}

    def pick(self, folder, among=lambda name: name != "kept.txt"):
        names = list(filter(among, self.files(folder)))
        return self.random.choice(names) if names else None

    def sentence(self):
        link = self.random.choice(["because", "although", "if", "when"])
        return f"We closed gate {next(self.numbers)} {link} the river was rising."

    # What happens to the texts.

    def write_text(self, name=None):
        name = name or self.random.choice(["a.txt", "a.md", "a.html", "b.txt", "sub/a.txt"])
        (self.root / "texts" / name).parent.mkdir(exist_ok=True)
        (self.root / "texts" / name).write_text(f"<p>{self.sentence()}</p>" if "html" in name else self.sentence())

    def write_table(self):
        ids = self.random.sample(["r1", "r2", "r3", "b"], self.random.randint(1, 3))
        rows = "".join(f"{id},We left {id} because it rained.\n" for id in ids)
        (self.root / "texts/rows.csv").write_text("id,text\n" + rows)

    def delete_text(self):
        if name := self.pick("texts"):
            (self.root / "texts" / name).unlink()

    def rename_text(self):
        if name := self.pick("texts", lambda name: name.endswith(".txt") and name != "kept.txt"):
            (self.root / "texts" / name).rename(self.root / "texts" / self.random.choice(["b.txt", "b.md", "c.txt"]))

    def move_project(self):
        self.root = self.root.rename(self.root.with_name(f"project{next(self.numbers)}"))

    # What happens to the results.

    def correct(self):
        if name := self.pick("out", lambda name: name not in self.edits):
            path, word = self.root / "out" / name, f"mine{next(self.numbers)}x"
            content = path.read_text()
            pattern = r'(?<="relation": ")[a-z]+-[a-z]+' if self.format == "json" else LABEL
            corrected = re.sub(pattern, word, content)
            path.write_text(corrected if corrected != content else content.replace("We", word))
            assert word in path.read_text()
            self.edits[name] = word

    def delete_result(self):
        if name := self.pick("out"):
            (self.root / "out" / name).unlink()
            self.edits.pop(name, None)

    def restore_an_older_result(self):
        name, content = self.random.choice(self.history)
        if name not in self.edits and (self.root / "out" / name).exists():
            (self.root / "out" / name).write_text(content)

    def pass_through(self):
        """A correction that we write again is no less a correction."""
        name = self.pick("out", lambda name: name in self.edits) or self.pick("out")
        if not name or not FORMATS[self.format].round_trips or FORMATS[self.format].companions:
            return
        convert, path = f"rst-convert --to {self.format}", self.root / "out" / name
        way = self.random.choice(["in place", "stdin", "elsewhere and back"])
        if way == "in place":
            self.call(f"{convert} --in-place out/{name}")
        elif way == "stdin" and self.format in ("json", "conllu", "tok"):
            self.call(f"{convert} --from {self.format} -o out", stdin=path.read_text())
        elif name in self.edits:
            self.call(f"{convert} -o elsewhere out")
            self.call(f"{convert} -o out --force elsewhere")
            shutil.rmtree(self.root / "elsewhere")

    def parse_in_place(self):
        self.call(f"{PARSE} --to {self.format} --in-place out")

    # Our runs.

    def kill_a_run(self):
        self.call(f"{PARSE} --to {self.format} texts -o out --delete-stale", killed_at=self.random.randrange(8))

    def run_a_shard(self):
        before = set(self.files("out"))
        self.call(f"{PARSE} --to {self.format} texts -o out --skip-existing --shard {self.random.randint(1, 2)}/2")
        assert before <= set(self.files("out"))

    def rerun(self):
        flags = [flag for flag in ("--skip-existing", "--delete-stale") if self.random.random() < 0.5]
        done = self.call(f"{PARSE} --to {self.format} texts -o out {' '.join(flags)}")
        shutil.rmtree(self.root / "first", ignore_errors=True)
        self.call(f"{PARSE} --to {self.format} texts -o first", status=0)
        first, now = ({name: path.read_text() for name, path in self.files(top).items()} for top in ("first", "out"))
        refused = set(re.findall(r"out/(\S+): this file .* give --force", done.stderr))
        assert bool(refused) == bool(done.returncode) and refused <= set(self.edits)
        assert {name: now.get(name) for name in first if name not in self.edits} == {
            name: content for name, content in first.items() if name not in self.edits
        }
        stale = now.keys() - first.keys()
        if not refused:
            assert len(stale) == sum(map(int, re.findall(r"(\d+) stale", done.stderr)))
            assert "--delete-stale" not in flags or stale <= set(self.edits)
        self.history += first.items()

    def check(self):
        for name, word in self.edits.items():
            assert word in (self.root / "out" / name).read_text()


ACTIONS = {
    Project.write_text: 3,
    Project.write_table: 2,
    Project.delete_text: 1,
    Project.rename_text: 1,
    Project.move_project: 1,
    Project.correct: 2,
    Project.delete_result: 0.5,
    Project.restore_an_older_result: 1,
    Project.pass_through: 2,
    Project.parse_in_place: 0.5,
    Project.kill_a_run: 1,
    Project.run_a_shard: 0.5,
    Project.rerun: 2.5,
}


@pytest.fixture(scope="module", autouse=True)
def imports_that_the_forks_share():
    rsttools.load("en-fast", language="en").parse("We stayed in because it rained.")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 1))))
@pytest.mark.parametrize("format", READ_AND_WRITTEN)
def test_no_edit_is_lost_and_a_rerun_equals_a_first_run(tmp_path, format, seed):
    project = Project(tmp_path, format, seed)
    actions = project.random.choices(list(ACTIONS), list(ACTIONS.values()), k=STEPS)
    try:
        for action in [*actions, Project.rerun]:
            project.log.append(action.__name__)
            action(project)
            project.check()
    finally:
        print(*project.log, sep="\n")
