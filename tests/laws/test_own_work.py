"""What a person made is never lost without --force, and the model's work is never taken for a person's."""

import json
import shutil

import pytest

import rsttools
from rsttools.core.work import is_finished, persons_layers
from rsttools.formats.catalog import FORMATS
from rsttools.formats.format import Layer
from tests.forking import call
from tests.support import CASES, CORPORA, document, needs_corpora, read_one

pytestmark = pytest.mark.slow

FAST = "--model en-fast --lang en --threads 1"
TEXT = "We stayed in because it rained. Then we went out."
ANALYSES = [name for name, one in FORMATS.items() if one.round_trips and Layer.EDUS in one.holds and not one.companions]
TREES = [name for name in ANALYSES if Layer.TREE in FORMATS[name].holds]
OWN_TREE = "(SN:mine (EDU We stayed) (EDU in because it rained.))"


@pytest.fixture(scope="module")
def draft():
    return rsttools.load("en-fast", language="en").parse(TEXT, id="a")


@pytest.mark.parametrize("format", TREES)
@pytest.mark.parametrize("command", [f"rst-parse {FAST}", "rst-prune --depth 0", "rst-convert --labels lowercase"])
def test_a_persons_tree_is_replaced_only_by_force(tmp_path, format, command, draft):
    content = rsttools.write(document(OWN_TREE.replace("mine", "Mine")), tmp_path / f"doc.{format}")
    command += f" --to {format} --in-place doc.{format}"
    assert "--force" in call(command, cwd=tmp_path, status=1).stderr
    assert (tmp_path / f"doc.{format}").read_text() == content
    call(f"{command} --force", cwd=tmp_path)
    assert next(rsttools.read(tmp_path)).tree.label != "Mine"


@pytest.mark.parametrize("format", TREES)
def test_the_record_shows_a_draft_to_be_the_models_until_it_is_touched(tmp_path, format):
    (tmp_path / "a.txt").write_text(TEXT)
    call(f"rst-parse {FAST} a.txt --to {format} -o out", cwd=tmp_path)
    call(f"rst-parse {FAST} --units sentence --to {format} --in-place out", cwd=tmp_path)
    in_json = read_one(call("rst-convert --to json out", cwd=tmp_path).stdout)
    assert len(in_json.edus) == 2 and not persons_layers(in_json) and not is_finished(in_json)

    path = tmp_path / f"out/a.{format}"
    path.write_text(path.read_text().replace(in_json.tree.label, "mine"))
    call(f"rst-parse {FAST} --to {format} --in-place out", cwd=tmp_path, status=1 if format != "json" else None)
    assert "mine" in path.read_text()


def test_a_persons_signals_are_replaced_only_by_force(tmp_path):
    shutil.copy(CASES / "rs4/signals.rs4", tmp_path)
    assert "its signals" in call(f"rst-signal {FAST} --in-place .", cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize("version", [3, 4])
def test_a_label_corrected_in_json_is_the_persons(draft, version):
    record = json.loads(rsttools.write(draft, format="json")) | {"format_version": version}
    satellite = next(node for node in record["nodes"] if node["role"] == "satellite")
    satellite["relation"] = "mine"
    for item in (record["nodes"] + record["edus"]) * (version == 3):
        item.pop("author", None), item.pop("choice", None)
    read = read_one(json.dumps(record))
    inner = [node for node in read.tree.walk() if node.children]
    assert [(node.label, node.probability) for node in inner if not node.author.is_model] == [("mine", None)]
    assert all(node.label_probabilities for node in inner if node.label != "mine") and len(inner) > 1


def test_other_changes_to_json_are_the_persons_too(draft):
    def changed(change):
        record = json.loads(rsttools.write(draft, format="json"))
        change(record)
        return persons_layers(read_one(json.dumps(record)))

    assert changed(lambda record: None) == []
    assert changed(lambda record: record["nodes"][0].update(checked_by="me")) == ["relations"]
    assert changed(lambda record: record.update(signal_count=1)) == ["signals"]
    assert "EDUs" in changed(lambda r: r.update(nodes=[], edus=[r["edus"][0] | {"end": len(TEXT)}]))


@pytest.mark.parametrize(
    "name, content, lost",
    [
        ("a.rsd", "1\tWe left\t0\t_\t_\tlen=2|func=root\t0\tROOT\t_\t_\n", "len"),
        ("a.rsd", "# ask Ben\n1\tWe left\t0\t_\t_\t_\t0\tROOT\t_\t_\n", "Ben"),
        ("a.rs3", '<rst><body><!-- 再看 --><segment id="1">We left</segment></body></rst>', "<!--"),
        ("a.rs3", '<rst><body><segment id="1" speaker="x">We left</segment></body></rst>', "speaker"),
        ("a.json", '{"format_version": 4, "id": "a", "text": "We left", "notes": "x"}', "notes"),
        ("a.edus", "We left.\n\nIt rained.\n", "paragraphs"),
    ],
)
def test_in_place_refuses_to_drop_what_a_file_has_besides(tmp_path, name, content, lost):
    (tmp_path / name).write_text(content)
    assert lost in call(f"rst-convert --to {name[2:]} --in-place {name}", cwd=tmp_path, status=1).stderr
    assert (tmp_path / name).read_text() == content


def test_in_place_keeps_a_dis_files_paragraphs_and_id(tmp_path):
    (tmp_path / "a.dis").write_text("# newdoc id = other\n" + (CASES / "dis/paragraphs.dis").read_text())
    (before,) = rsttools.read(tmp_path)
    call("rst-convert --to dis --binarize --in-place .", cwd=tmp_path)
    assert list(rsttools.read(tmp_path)) == [before] and before.paragraphs and before.id == "other"


@needs_corpora
@pytest.mark.parametrize("format", ["dis", "rs4", "conllu"])
def test_a_tidy_treebank_needs_no_force(tmp_path, format):
    for path in sorted((CORPORA / "eng.gum/dev" / format).iterdir())[:3]:
        shutil.copyfile(path, tmp_path / path.name)
    before = [read.tree for read in rsttools.read(tmp_path)]
    call(f"rst-convert --to {format} --in-place .", cwd=tmp_path)
    assert [read.tree for read in rsttools.read(tmp_path)] == before


def test_exporting_unfinished_work_from_the_editor_warns(draft, caplog):
    saved = draft.with_origin(saved_by_editor=True)
    rsttools.write(saved, format="json"), rsttools.write(draft, format="rs3")
    rsttools.write(document(OWN_TREE).with_origin(saved_by_editor=True), format="rs3")
    assert not caplog.messages
    rsttools.write(saved, format="rs3")
    assert "not finished" in caplog.text


@pytest.fixture
def project(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text(TEXT)
    return tmp_path


def correct(path):
    label = next(rsttools.read(path)).tree.label
    path.write_text(path.read_text().replace(f'"{label}"', '"mine"').replace(f" {label})", " mine)"))


@pytest.mark.parametrize("per", ["document", "file"])
def test_the_copy_of_a_correction_outlives_the_drafts(project, per):
    drafting, copying = (
        f"rst-parse {FAST} texts --to rs3 -o drafts",
        f"rst-convert drafts --to json -o gold --per {per}",
    )
    call(drafting, cwd=project)
    correct(project / "drafts/a.rs3")
    call(copying, cwd=project)
    shutil.rmtree(project / "drafts")
    call(drafting, cwd=project)
    assert "a person's work" in call(copying, cwd=project, status=1).stderr
    assert next(rsttools.read(project / "gold")).tree.label == "mine"


@pytest.mark.parametrize("format", TREES)
def test_other_line_ends_are_no_correction(project, format):
    call(f"rst-parse {FAST} texts --to {format} -o out", cwd=project)
    path = project / f"out/a.{format}"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not persons_layers(next(rsttools.read(path)))
    (project / "texts/a.txt").write_text("We left because it was late.")
    call(f"rst-parse {FAST} texts --to {format} -o out", cwd=project)
    assert "late" in path.read_text()


@pytest.mark.parametrize("corrected", ["json", "rs3", "dis"])
@pytest.mark.parametrize("export", ["rst-convert out", f"rst-parse {FAST} texts"])
def test_of_several_forms_of_a_document_the_corrected_one_is_read(project, export, corrected):
    call(f"rst-parse {FAST} texts --to json -o out", cwd=project)
    for format in ("rs3", "dis"):
        call(f"{export} --to {format} -o out", cwd=project)
    correct(project / f"out/a.{corrected}")
    assert [document.tree.label for document in rsttools.read(project / "out")] == ["mine"]


def test_an_export_of_an_older_text_is_not_read(project):
    call(f"rst-parse {FAST} texts --to rs3 -o out", cwd=project)
    (project / "texts/a.txt").write_text("We left because it was late.")
    call(f"rst-parse {FAST} texts --to json -o out", cwd=project)
    assert [document.edus[0] for document in rsttools.read(project / "out")] == ["We left"]


def test_an_export_can_be_converted_back_in_its_folder(project):
    call(f"rst-parse {FAST} texts --to json -o out", cwd=project)
    call("rst-convert out --to rs3 -o out", cwd=project)
    call("rst-convert out --from rs3 --to json -o out", cwd=project)
    correct(project / "out/a.rs3")
    call("rst-convert out --from rs3 --to json -o out", cwd=project)
    assert next(rsttools.read(project / "out/a.json")).tree.label == "mine"


def test_a_damaged_or_unrecorded_result_does_not_pass_for_a_good_one(project):
    command, path = f"rst-parse {FAST} texts --to json -o out --skip-existing", project / "out/a.json"
    call(command, cwd=project)
    whole = path.read_text()
    path.write_text(whole[:100])
    assert "cannot be read" in call(command, cwd=project).stderr
    path.write_text("")
    call(command, cwd=project)
    assert path.read_text() == whole

    shutil.rmtree(project / "out/.rsttools")
    call(command, cwd=project)
    (project / "texts/a.txt").write_text("We left because it was late.")
    assert "another text" in call(command, cwd=project, status=1).stderr
    assert path.read_text() == whole


def test_a_table_of_statistics_is_no_document(project):
    call(f"rst-parse {FAST} texts --to json -o out", cwd=project)
    call("rst-stats out -o out/report", cwd=project)
    assert [document.id for document in rsttools.read(project / "out")] == ["a"]


def test_reruns_and_shards_join_metadata_as_a_first_run_does(tmp_path):
    def add_text(name):
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text(TEXT)

    def joined():
        return {document.id: document.meta["k"] for document in rsttools.read(tmp_path / "out")}

    (tmp_path / "meta.csv").write_text("id,k\nb,2\n")
    command = "rst-convert texts --to json -o out --meta meta.csv --skip-existing --delete-stale"
    add_text("sub/b.txt")
    call(command, cwd=tmp_path)
    add_text("b.txt")
    call(command, cwd=tmp_path)
    assert joined() == {"b": "2", "sub/b": None}
    (tmp_path / "texts/b.txt").unlink()
    call(command, cwd=tmp_path)
    assert joined() == {"sub/b": "2"}
    add_text("other/b.txt")
    for shard in ("1/2", "2/2"):
        assert "fits each of" in call(f"{command} --shard {shard}", cwd=tmp_path, status=1).stderr
    assert joined() == {"other/b": None, "sub/b": None}


def test_a_copy_outlives_a_source_that_was_emptied(tmp_path):
    (tmp_path / "gold").mkdir()
    for name in "ab":
        (tmp_path / f"gold/{name}.brackets").write_text(OWN_TREE)
    call("rst-convert --to json -o out gold", cwd=tmp_path)
    (tmp_path / "gold/a.brackets").write_text("")
    assert "out/a.json" in call("rst-convert --to json -o out gold --delete-stale", cwd=tmp_path).stderr
    assert (tmp_path / "out/a.json").exists()


def test_a_tree_from_stdin_does_not_replace_that_of_another_text(tmp_path):
    call("rst-convert --to json -o out", cwd=tmp_path, stdin=OWN_TREE)
    call("rst-convert --to json -o out", cwd=tmp_path, stdin=OWN_TREE.replace("rained", "snowed"), status=1)
    assert "rained" in (tmp_path / "out/stdin.json").read_text()


def test_a_correction_in_a_file_of_many_leaves_the_others_drafts(tmp_path):
    def run_all():
        call(f"rst-parse {FAST} t.csv --to json -o trees --per file --force", cwd=tmp_path)

    (tmp_path / "t.csv").write_text("id,text\nx,We left because it rained.\ny,If it rains we leave.\n")
    run_all()
    correct(tmp_path / "trees/t.json")
    call("rst-convert --to json -o each trees", cwd=tmp_path)
    run_all()
    assert "each/y" not in call("rst-convert --to json -o each trees", cwd=tmp_path, status=1).stderr


def test_a_result_whose_record_is_lost_is_named_when_its_source_goes(project):
    (project / "texts/b.txt").write_text(TEXT)
    call("rst-convert --to json -o out texts", cwd=project)
    (project / "out/.rsttools/b.json.record").write_text("<<<<<<< HEAD")
    (project / "texts/b.txt").unlink()
    assert "out/b.json" in call("rst-convert --to json -o out texts", cwd=project).stderr


@pytest.mark.parametrize("step", ["rst-convert --to json --in-place out", "rename"])
def test_a_correction_never_hides_a_change_to_its_source(tmp_path, step):
    (tmp_path / "texts").mkdir()
    source, command = tmp_path / "texts/t.csv", f"rst-parse {FAST} texts --to json -o out --skip-existing"
    source.write_text(f"id,access,text\na,public,{TEXT}\n")
    call(command, cwd=tmp_path)
    correct(tmp_path / "out/a.json")
    if step == "rename":
        source = source.rename(source.with_name("u.csv"))
    else:
        call(step, cwd=tmp_path)
    call(command, cwd=tmp_path)
    source.write_text(source.read_text().replace("public", "secret"))
    assert "metadata" in call(command, cwd=tmp_path, status=1).stderr
    (tmp_path / "meta.csv").write_text("id,access\na,secret\n")
    call("rst-convert --to json --in-place --meta meta.csv out", cwd=tmp_path)
    call(command, cwd=tmp_path)
    assert next(rsttools.read(tmp_path / "out")).tree.label == "mine"


def test_records_hide_no_text_and_backups_are_no_documents(project):
    (project / "texts/a.jsonl").write_text('{"id": "r1", "text": "One."}\n')
    for name in ("a.txt~", "a.txt.bak", "#a.txt#"):
        (project / "texts" / name).write_text("Old.")
    assert [document.text for document in rsttools.read(project / "texts")] == ["One.", TEXT]


def test_a_result_among_the_texts_is_named_when_its_source_is_gone(project):
    call("rst-convert --to json -o texts/out texts", cwd=project)
    (project / "texts/a.txt").unlink()
    assert "are gone: texts/out/a.json" in call("rst-convert --to json texts", cwd=project).stderr


@pytest.mark.parametrize("format", ["json", "dis"])
@pytest.mark.parametrize("old, new", [("went out", "wentout"), ("## Rain", "# Rain"), ("# Day", "\n\n# Day")])
def test_a_correction_hides_no_change_of_spacing_or_layout(tmp_path, format, old, new):
    source, command = tmp_path / "a.md", f"rst-parse {FAST} a.md --to {format} -o out"
    source.write_text(f"# Day\n\n## Rain\n\n{TEXT}\n")
    call(command, cwd=tmp_path)
    correct(tmp_path / f"out/a.{format}")
    source.write_text(source.read_text().replace(old, new))
    call(command, cwd=tmp_path, status=1)


def test_a_deleted_row_goes_though_another_is_in_conflict(tmp_path):
    command = f"rst-parse {FAST} t.csv --to json -o out"
    (tmp_path / "t.csv").write_text(f"id,text\na,{TEXT}\nb,{TEXT}\n")
    call(command, cwd=tmp_path)
    correct(tmp_path / "out/a.json")
    (tmp_path / "t.csv").write_text("id,text\na,Another text.\n")
    call(command, cwd=tmp_path, status=1)
    assert [path.name for path in tmp_path.glob("out/*.json")] == ["a.json"]


def test_of_two_drafts_the_json_is_read(project):
    for format in ("json", "dis"):
        call(f"rst-parse {FAST} texts --to {format} -o out", cwd=project)
    assert next(rsttools.read(project / "out")).origin.format == "json"


def test_an_export_goes_with_its_row_and_yields_to_a_newer_text(tmp_path):
    (tmp_path / "texts").mkdir()
    command = f"rst-parse {FAST} texts --to json -o out --delete-stale"
    (tmp_path / "texts/t.csv").write_text(f"id,text\na,{TEXT}\nb,{TEXT}\n")
    call(command, cwd=tmp_path)
    call("rst-convert out --to dis -o out", cwd=tmp_path)
    (tmp_path / "texts/t.csv").write_text("id,text\na,New.\n")
    call(command, cwd=tmp_path)
    correct(tmp_path / "out/a.dis")
    assert [document.text for document in rsttools.read(tmp_path / "out")] == ["New."]

    shutil.rmtree(tmp_path / "out/.rsttools")
    (tmp_path / "texts/t.csv").write_text("id,text\nc,Other.\n")
    assert "out/a.json" in call(command, cwd=tmp_path).stderr


def test_a_correction_that_has_moved_with_its_text_goes_stale_with_it(project):
    command = f"rst-parse {FAST} texts --to json -o out --delete-stale"
    (project / "texts/s").mkdir()
    (project / "texts/s/b.txt").write_text(TEXT)
    (project / "texts/notes").write_text(TEXT)
    call(command, cwd=project)
    correct(project / "out/s/b.json")
    for top in ("texts", "out"):
        (project / top / "old").mkdir()
        (project / top / "s").rename(project / top / "old/s")
    call(command, cwd=project)
    (project / "texts/old/s/b.txt").unlink()
    (project / "texts/notes").unlink()
    (project / "texts/notes").mkdir()
    assert "1 stale result" in call(command, cwd=project).stderr and not (project / "out/notes.json").exists()


def test_a_correction_of_an_earlier_draft_hides_no_new_metadata(tmp_path):
    command, path = f"rst-parse {FAST} t.csv --to json -o out", tmp_path / "out/a.json"
    (tmp_path / "t.csv").write_text(f"id,access,text\na,public,{TEXT}\n")
    call(command, cwd=tmp_path)
    earlier = path.read_text()
    (tmp_path / "t.csv").write_text(f"id,access,text\na,secret,{TEXT}\n")
    call(command, cwd=tmp_path)
    path.write_text(earlier)
    correct(path)
    assert "metadata" in call(command, cwd=tmp_path, status=1).stderr
