"""Whatever has happened to the cache, or to what it was made from, results stay right."""

import os
import random
import shutil
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from angie import cache
from angie.automaton import Automaton, build_automaton
from angie.cache import cached
from angie.files import PACKAGE
from angie.grammar.loading import load_grammar
from angie.model import ENGLISH_GRAMMAR, Model
from angie.snapshot import read_snapshot, write_snapshot
from angie.sublexical.language import Language
from angie.text_table import TextTable


@dataclass
class Pair:
    left: object
    right: object


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ANGIE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "compiled"


class Squares:
    builds = 0

    def get(self, *key):
        return cached(key, self.build).tolist()

    def build(self):
        self.builds += 1
        return np.arange(100) ** 2


def test_a_snapshot_gives_back_what_it_was_given(tmp_path):
    automaton = build_automaton([0, 1], [3, 0], [1, 0], [-1.5, 0], final=[0, -np.inf], start=1)
    plain = {("a", 1): [None, True, -np.inf, "é\ud800"], "pair": Pair((), {})}
    arrays = np.arange(6, dtype=np.int8).reshape(2, 3).T, np.empty((0, 4)), np.array(2.5)
    write_snapshot(tmp_path / "file", [plain, automaton, arrays], [Pair, Automaton])
    same, network, read = read_snapshot(tmp_path / "file", [Pair, Automaton])
    assert same == plain
    assert network.start == 1
    for given, got in zip([*automaton[:2], *arrays], [*network[:2], *read], strict=True):
        np.testing.assert_array_equal(got, given, strict=True)
        assert got.flags.aligned and got.flags.writeable and got.flags.c_contiguous


def test_a_snapshot_makes_only_the_types_that_its_reader_names(tmp_path):
    write_snapshot(tmp_path / "file", Pair(1, 2), [Pair])
    with pytest.raises(ValueError, match="Pair"):
        read_snapshot(tmp_path / "file", [Automaton])


def test_a_damaged_file_is_built_again(folder):
    squares, rng = Squares(), random.Random(0)
    right = squares.get()
    assert (squares.get(), squares.builds) == (right, 1)
    [file] = folder.iterdir()
    whole = file.read_bytes()
    places = [0, 8, 16, len(whole) - 1, *rng.sample(range(len(whole)), 20)]
    for at in places:
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]:
            file.unlink()
            file.write_bytes(damaged)
            assert squares.get() == right
    assert squares.builds == 1 + 2 * len(places)


def test_a_cache_that_cannot_be_written_costs_only_time(folder, caplog):
    cache.report_no_cache.cache_clear()
    folder.parent.write_text("a file is in the way")
    squares = Squares()
    assert squares.get() == squares.get() == [n * n for n in range(100)]
    assert caplog.text.count("$ANGIE_CACHE") == 1


def test_a_files_content_counts_and_not_its_date_or_size(folder, tmp_path):
    source, squares = tmp_path / "source", Squares()
    squares.get(source)
    for text in "", "one", "two", "one":
        source.write_text(text)
        os.utime(source, (0, 0))
        squares.get(source)
    assert squares.builds == 4


def test_the_least_recently_used_go_first(folder, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_FILES", 2)
    squares = Squares()
    for key in "abac":
        squares.get(key)
        for file in folder.iterdir():
            os.utime(file, (0, file.stat().st_mtime - 10))
    assert squares.builds == 3
    squares.get("a")
    assert (squares.builds, len(list(folder.iterdir()))) == (3, 2)


@pytest.mark.parametrize("included", ["grammar/extra.grammar", "elsewhere.grammar"])
def test_an_edit_of_a_models_grammar_takes_effect(folder, tmp_path, included):
    with Model.writing(model := tmp_path / "model") as draft:
        shutil.copytree(ENGLISH_GRAMMAR, draft.folder / "grammar")
    with (model / "grammar" / "main.grammar").open("a") as main:
        main.write(f'\ninclude "../{included}"\n')
    for members in "k", "k", "t":
        (model / included).write_text(f"class EXTRA = {members}\n")
        assert Language(model).grammar.classes["EXTRA"] == (members,)
        assert Language(model).grammar == load_grammar(model / "grammar")


@pytest.fixture
def copy(tmp_path):
    """Of the package's own modules, with one more that holds a kernel."""
    copy = tmp_path / "angie"
    copy.mkdir()
    for module in PACKAGE.glob("*.py"):
        shutil.copy(module, copy)
    (copy / "outer.py").write_text(
        "from angie.inner import step\nfrom angie.kernels import kernel\n"
        "@kernel\ndef run():\n    return step()\n"
    )
    return copy


def run_kernel(copy, answer, **variables):
    (copy / "inner.py").write_text(
        f"from angie.kernels import inner_kernel\n@inner_kernel\ndef step(): return {answer}\n"
    )
    command = [sys.executable, "-B", "-c", "from angie.outer import run; print(run())"]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return int(subprocess.check_output(command, cwd=copy.parent, env=environment))


def test_a_read_only_install_without_a_home_keeps_kernels_in_the_cache(copy, folder, capfd):
    (blocked := copy / "__pycache__").write_text("a file is in the way")
    homeless = {"HOME": blocked, "XDG_CACHE_HOME": blocked, "NUMBA_CACHE_DIR": ""}
    assert run_kernel(copy, 1, **homeless) == 1
    assert list(folder.parent.rglob("*.nbc"))
    assert run_kernel(copy, 1, **homeless, ANGIE_CACHE=blocked) == 1
    assert capfd.readouterr().err.count("$ANGIE_CACHE") == 1


def test_a_kernel_survives_damage_and_notices_an_edit_of_what_it_imports(copy, tmp_path):
    def run(answer):
        return run_kernel(copy, answer, NUMBA_CACHE_DIR=tmp_path / "numba")

    assert (run(1), run(2)) == (1, 2)
    stored = list((tmp_path / "numba").rglob("*.nb?"))
    for file in stored:
        file.write_bytes(file.read_bytes()[:40])
    assert stored and run(2) == 2


def test_a_text_table_is_a_dict():
    rng = random.Random(0)
    words = ["".join(rng.choices("aé\t\0ÿ", k=rng.randrange(5))) for _ in range(600)]
    texts = dict(zip(words[:150], words[150:], strict=False))
    table = TextTable.of(texts)
    assert [table.get(word) for word in words] == [texts.get(word) for word in words]
    assert (table.keys(), len(table)) == (list(texts), len(texts))
    assert TextTable.of({}).get("\ud800") is None


def imported_by(*arguments):
    """The names of the modules that a command has loaded by its end."""
    code = """if True:
        import atexit, sys
        from angie.cli.main import main
        atexit.register(lambda: print(*filter(sys.modules.get, list(sys.modules))))
        main()"""
    output = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    return set(output.splitlines()[-1].split())


@pytest.mark.parametrize(
    "arguments", [["parse", "cats"], ["pronounce", "cats"], ["spell", "K AE T"]]
)
def test_a_dictionary_word_loads_no_compiler(angie, arguments):
    assert angie(*arguments).status == 0
    loaded = imported_by(*arguments)
    assert "numpy" in loaded
    assert not loaded & {"numba", "onnxruntime", "lark", "scipy", "joblib"}


def test_one_guess_loads_only_the_compiler(angie):
    assert angie("pronounce", "zorblat").status == 0
    loaded = imported_by("pronounce", "zorblat")
    assert "numba" in loaded
    assert not loaded & {"onnxruntime", "lark", "scipy.linalg", "joblib"}
