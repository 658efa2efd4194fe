"""Stops Lark at the first bracket that is nested too deeply, before it reads the rest."""

from collections.abc import Iterator

from lark import Token
from lark.lark import PostLex

_STEPS = {"LPAR": 1, "LSQB": 1, "LBRACE": 1, "RPAR": -1, "RSQB": -1, "RBRACE": -1}


class TooDeep(Exception):
    def __init__(self, bracket: Token) -> None:
        self.line, self.column = bracket.line or 0, bracket.column or 0


class NestingLimit(PostLex):
    def __init__(self, most: int) -> None:
        self.most = most

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth = 0
        for token in stream:
            if (depth := depth + _STEPS.get(token.type, 0)) > self.most:
                raise TooDeep(token)
            yield token
