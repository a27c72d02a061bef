"""Citations, and the quotations of csquotes."""

import re
from html import escape

from rsttools.formats.documents.latex.tokens import (
    HTML,
    PARAGRAPH,
    Tokens,
)

_LONGEST_INLINE_QUOTATION = 250
"""In characters, for the three lines past which `\\blockquote` sets its text off."""


def citation(tokens: Tokens, is_multiple: bool = False) -> list[str]:
    """Several works, as in biblatex's `\\cites`, may each have their notes, and share those in round brackets."""
    tokens.arguments("s")
    opening, closing = _cited_with(tokens, "()") if is_multiple else ([], [])
    works: list[str] = []
    while not works or is_multiple and tokens.ahead() in ("[", "{"):
        prefix, suffix = _cited_with(tokens, "[]")
        keys = HTML + escape("; ".join(key.strip() for key in tokens.name().split(",")))
        works += [";", " ", *prefix, keys, *suffix]
    return ["[", *opening, *works[2:], *closing, "]"]


def _cited_with(tokens: Tokens, brackets: str) -> tuple[list[str], list[str]]:
    """The words before and after a key. Apacite has the former in angle brackets."""
    angled, first, second = (tokens.optional(pair) for pair in ("<>", brackets, brackets))
    before, after = (angled, first) if second is None else (first, second)
    return [*before, " "] if before else [], [",", " ", *after] if after else []


def take_quotation(tokens: Tokens, form: re.Match[str]) -> None:
    has_language, kind, has_key = form.groups()
    tokens.arguments("sm" if has_language else "s")
    credit = citation(tokens) if has_key else tokens.optional()
    if credit and not has_key:
        credit = ["(", *credit, ")"]
    stop, words = tokens.arguments(["o", f"b{form[0]}" if kind == "display" else "m"])
    is_long = PARAGRAPH in words or sum(map(len, words)) > _LONGEST_INLINE_QUOTATION
    is_set_off = kind == "display" or kind == "block" and is_long
    shown = ["{", *words, "}"] if is_set_off else ["\\enquote", "{", *words, "}"]
    shown += [*([" ", *credit] if credit else []), *stop]
    tokens.put_back([f"{HTML}<blockquote>", *shown, f"{HTML}</blockquote>"] if is_set_off else shown)


def ellipsis(tokens: Tokens) -> list[str]:
    """With any words that are put in: after it, or with a star before it."""
    star, words = tokens.arguments("sm")
    if not words:
        return ["[…]"]
    return ["[", *words, "]", " ", "[…]"] if star else ["[…]", " ", "[", *words, "]"]
