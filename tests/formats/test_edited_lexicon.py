import pytest

from angie.model import Model
from angie.sublexical.lexicon import Lexicon


@pytest.mark.parametrize(
    "line",
    ['"Café"\t"K AE1 F"\t\t', "café(2)\tK AE1 F # mine", "# a\tnote\n\tcafe\u0301\t\tK AE1 F"],
)
def test_a_line_added_in_a_spreadsheet_or_by_habit_takes_effect(tmp_path, line):
    (tmp_path / "lexicon").mkdir()
    (tmp_path / "lexicon" / "words.tsv").write_bytes(f"\ufeffcat\tK AE1 T\r\n{line}".encode())
    lexicon = Lexicon(Model(tmp_path))
    assert list(lexicon) == ["cat", "café"]
    assert lexicon.pronunciations("café") == [("K", "AE1", "F")]
