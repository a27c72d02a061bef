"""Beamer's overlays and notes. Text is read if any slide shows it."""

import re

from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.tokens import Tokens, settings_in

OVERLAY = re.compile(r"\s*<((?:[^<>\s]|(?<=[|,:])\s|\s(?=\|))*)>")


class Slides:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.modes = ["beamer", "presentation", "all"]
        self.shows_notes = "\\setbeameroption{show" in tokens
        self.hides_notes = False

    def set_class(self, name: str, options: str) -> None:
        self.hides_notes = name == "beamer" and not self.shows_notes
        if "handout" in settings_in(options):
            self.modes[0] = "handout"

    def take(self, name: str) -> bool:
        """Carry out the command, if it says which slides show some text."""
        tokens = self.tokens
        if name == "note" and self.hides_notes:
            tokens.arguments("om")
        elif name == "setbeamertemplate":
            tokens.argument()
            tokens.arguments("m" if tokens.optional() is None else "o")
        elif name in vocabulary.OVERLAID:
            slides = self.takes_overlay()
            is_unseen = slides in ("", "1-", "-") if name == "invisible" else slides == "0"
            tokens.arguments("o" if name == "frame" else "")
            if not tokens.ahead(2).lstrip().startswith("{"):
                tokens.guesses += [f"\\{name}"] if is_unseen else []
                tokens.put_back([" "] if name == "onslide" else [])
                return True
            words = tokens.argument() if name == "only" else ["\\begingroup", *tokens.argument(), "\\endgroup"]
            # These take each other's place, on successive slides.
            is_followed = name in ("alt", "frame") or tokens.ahead() == "\\only"
            tokens.put_back([] if is_unseen else [*words, *([" "] if is_followed else [])])
        else:
            return False
        return True

    def takes_overlay(self) -> str:
        """Takes one such as `<2-|handout:0>`, and gives the slides that it names in this file's mode."""
        found = OVERLAY.match(self.tokens.ahead(30))
        self.tokens.skip(OVERLAY)
        parts = (part.rpartition(":") for part in re.sub(r"\s", "", found[1] if found else "").split("|"))
        slides = {mode or "beamer": numbers for mode, _, numbers in parts if "@" not in numbers}
        return next((slides[mode] for mode in self.modes if mode in slides), "1" if found else "")

    def skip_item(self) -> None:
        tokens, depth = self.tokens, 0
        while tokens.ahead() and (depth or tokens.ahead() not in ("\\item", "\\end")):
            depth += {"\\begin": 1, "\\end": -1}.get(tokens.take(), 0)
