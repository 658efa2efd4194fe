from xml.etree import ElementTree

from angie.formats.parse_svg import parse_svg, svg_document, timed_rows
from angie.formats.parse_text import parse_brackets, parse_table
from angie.results import Node

SVG = "{http://www.w3.org/2000/svg}"


def word(text, *phonemes):
    parts = [
        Node("phoneme", label, [Node("phone", phone) for phone in phones.split()])
        for label, phones in phonemes
    ]
    return Node("word", "WORD", parts, text)


TENT = word("tent", ("t!", "tcl t"), ("eh+", "eh"), ("n", "n"), ("t", ""))


def test_table_spans_columns_and_marks_what_was_not_said():
    assert parse_table([TENT]).splitlines() == [
        "word    | tent                  |",
        "phoneme | t!      | eh+ | n | t |",
        "phone   | tcl | t | eh  | n | - |",
    ]


def test_table_wraps_between_words():
    assert parse_table([TENT, TENT], width=40) == "\n\n".join([parse_table([TENT])] * 2)
    assert len(parse_table([TENT, TENT], width=80).splitlines()) == 3


def test_table_gives_combining_marks_no_width():
    lines = parse_table([word("ei", ("i̯", "i̯"))]).splitlines()
    assert [len(line.replace("\u032f", "")) for line in lines] == [len(lines[0])] * 3


def test_brackets():
    assert parse_brackets([TENT]) == "(WORD (t! tcl t) (eh+ eh) (n n) (t -))"
    assert parse_brackets([word("x", ("a)", "("))]) == r"(WORD (a\) \())"


def test_markup_in_a_word_stays_text():
    picture = ElementTree.fromstring(parse_svg([word("<script>\x1b", ("a&b", '"'))]))
    texts = [element.text for element in picture.iter(SVG + "text")]
    assert {"<script>\ufffd", "a&b", '"'} <= set(texts)


def test_boxes_follow_the_time_axis():
    tree = Node("word", "WORD", [Node("phone", "ow", start=0.5, end=0.75)], "oh", 0.5, 1.0)
    rows, height = timed_rows([tree], lambda seconds: 100 + 200 * seconds)
    boxes = ElementTree.fromstring(svg_document(rows, 400, height)).findall(f".//{SVG}g/{SVG}rect")
    assert [(box.get("x"), box.get("width")) for box in boxes] == [
        ("200.0", "100.0"),
        ("200.0", "50.0"),
    ]
