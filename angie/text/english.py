"""How English speakers read numbers and signs aloud."""

import re

Reading = tuple[str, ...]

VOWEL_LETTERS = frozenset("aeiouy")
SIGNS = {
    "&": "and", "+": "plus", "@": "at", "%": "percent", "=": "equals", "#": "number",
    "°": "degrees", "$": "dollars", "€": "euros", "£": "pounds", "¢": "cents", "×": "times",
    "÷": "divided by", "§": "section", "<": "less than", ">": "greater than", "−": "minus",
    "±": "plus or minus", "‰": "per mille", "©": "copyright", "®": "registered",
}  # fmt: skip
# Signs and letters whose reading depends on where they stand, and its ways; "" is unspoken.
_IN_PLACE = [
    (r"(?<=[a-zA-Z\d])\.(?=[a-z])", ["dot"]),
    (r"(?<=[a-zA-Z])#", ["sharp"]),
    (r"#(?=[a-zA-Z])", ["hashtag"]),
    (r"(?<=\d)\*(?=\d)", ["times"]),
    (r"(?<=\d)x(?=\d)", ["by", "times"]),
    (r"(?<=\w)\^2(?!\d)", ["squared"]),
    (r"(?<=\w)\^3(?!\d)", ["cubed"]),
    (r"(?<=\w)\^(?=[\w-])", ["to the power of", "to the"]),
    (r"~(?=[$€£]?\d)", ["about"]),
    (r"(?<=\d)–(?=\d)", ["to", ""]),
    (r"(?<=\d)-(?=\d)", ["", "to"]),
    (r"(?<=[a-zA-Z])/(?=[a-zA-Z])", ["", "slash"]),
    (r"(?<=\d)(?:am|AM)\b", ["a. m."]),
    (r"(?<=\d)(?:pm|PM)\b", ["p. m."]),
    (r"(?<=\d)mm\b", ["millimeters", "m. m."]),  # the dictionary's `mm` is a hum
    (r"(?<=°)C\b", ["celsius", "c."]),
    (r"(?<=°)F\b", ["fahrenheit", "f."]),
]
IN_PLACE = "|".join(pattern for pattern, _ in _IN_PLACE)
NUMBER = (
    r"[$€£]\d+(?:\.\d+)?(?i:k|m|bn?)\b|(?<![\d-])(?:1-)?(?:\d{3}-)?\d{3}-(?!\d\d00)\d{4}(?![\d-])|"
    r"\d{1,2}:\d\d(?!\d)|\d+(?i:st|nd|rd|th)(?![a-z])|\d*0'?[sS](?![a-zA-Z])|\d[/⁄]\d\d?(?![\d/])"
    r"|(?:(?<![\w.])-)?[$€£]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*|(?<![\w.])\.\d+)"
)
_CURRENCIES = {"$": ("dollar", "cent", "cents"), "€": ("euro", "cent", "cents")}
_CURRENCIES["£"] = ("pound", "penny", "pence")
_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_ROMAN_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
_ROMAN = {"X" * (n // 10) + _ROMAN_UNITS[n % 10]: str(n) for n in range(2, 30)}
_USUAL_DENOMINATORS = {*range(2, 11), 12, 16, 20, 32, 64}  # 9/11 is no fraction
_FRACTIONS = {"2": ("half", "halves"), "4": ("quarter", "quarters")}
_LONGEST_AMOUNT = 15  # digits; a longer number is read digit by digit
_LONGEST_BARE_AMOUNT = 6  # the same without commas, unless it is round


def read_number(text: str) -> list[Reading]:
    """The ways to say what NUMBER matched, the likeliest first."""
    return _readings(_said(text.lower()))


def read_in_place(token: str, at: int) -> list[Reading]:
    """The ways to say what IN_PLACE matched at a position."""
    ways = next(ways for sign, ways in _IN_PLACE if re.compile(sign, re.ASCII).match(token, at))
    return [tuple(way.split()) for way in ways]


def read_roman(word: str) -> list[Reading]:
    """`II` as in a war and after a king; nothing for other words."""
    number = _ROMAN.get(word)
    return _readings([_amount(number), f"the {_amount(number, 'ordinal')}"]) if number else []


def _readings(ways: list[str]) -> list[Reading]:
    return list(dict.fromkeys(tuple(re.findall(r"[a-z']+", said)) for said in ways))


def _said(text: str) -> list[str]:
    if text[0] == "-":
        return [f"minus {said}" for said in _said(text[1:])]
    if text[0] in _CURRENCIES:
        return [_money(text[0], text[1:])]
    if "-" in text:  # a telephone number
        digits = _digits(text.replace("-", ""))
        return [digits.replace("zero", "oh"), digits]
    if ":" in text:
        hour, minute = text.split(":")
        if minute == "00":
            return [f"{_amount(hour)} o'clock", _amount(hour)]
        return [f"{_amount(hour)} {_pair(minute)}"]
    if text.endswith(("st", "nd", "rd", "th")):
        return [_amount(text[:-2], "ordinal")]
    if text.endswith("s"):
        return [re.sub("y$", "ie", _whole(text.rstrip("'s"))[0]) + "s"]
    if "/" in text or "⁄" in text:
        return _fraction(*re.split("[/⁄]", text))
    whole, *decimals = text.split(".")
    if decimals:
        first = _amount(whole) if whole else ""
        return [" point ".join([first, *map(_digits, decimals)])]
    return _whole(text)


def _whole(text: str) -> list[str]:
    if "," in text or len(text) == 1:
        return [_amount(text)]
    if text[0] == "0" or len(text.rstrip("0")) > _LONGEST_BARE_AMOUNT:
        return [_digits(text), _digits(text).replace("zero", "oh")]
    amount = _amount(text)
    readings = [amount.replace(" and ", " "), amount]
    if len(text) in (3, 4) and int(text) % 1000 >= 10:
        in_pairs = f"{_amount(text[:-2])} {_pair(text[-2:])}"
        readings.insert(0 if 1100 <= int(text) < 2100 else len(readings), in_pairs)
    return readings + [_digits(text)] * (len(text) > 2 and text[-2:] != "00")


def _pair(digits: str) -> str:
    """The last two digits of a year or a time."""
    if digits == "00":
        return "hundred"
    return f"oh {_amount(digits)}" if digits[0] == "0" else _amount(digits)


def _fraction(above: str, below: str) -> list[str]:
    plainly = f"{_amount(above)} {_amount(below)}"
    if not (0 < int(above) < int(below) and int(below) in _USUAL_DENOMINATORS):
        return [plainly]
    ordinal = _amount(below, "ordinal")
    one, many = _FRACTIONS.get(below, (ordinal, ordinal + "s"))
    return [f"{_amount(above)} {one if above == '1' else many}", plainly]


def _money(sign: str, text: str) -> str:
    unit, one_cent, cents = _CURRENCIES[sign]
    if scale := text.lstrip("0123456789.,"):
        return f"{_said(text.removesuffix(scale))[0]} {_SCALES[scale]} {unit}s"
    whole, _, part = text.partition(".")
    if part and not re.fullmatch(r"\d\d", part):
        return f"{_said(text)[0]} {unit}s"
    said = []
    if whole.strip("0") or not part.strip("0"):
        said.append(f"{_amount(whole or '0')} {unit}{'' if whole == '1' else 's'}")
    if part.strip("0"):
        said.append(f"{_amount(part)} {one_cent if part == '01' else cents}")
    return " ".join(said)


def _digits(digits: str) -> str:
    return " ".join(map(_amount, digits))


def _amount(digits: str, form: str = "cardinal") -> str:
    from num2words import num2words  # slow to import, and most text has no digits

    digits = digits.replace(",", "")
    return _digits(digits) if len(digits) > _LONGEST_AMOUNT else num2words(int(digits), to=form)
