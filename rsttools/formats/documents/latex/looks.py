"""The colours and sizes that make text unseen, and changes of case."""

import re

from rsttools.formats.documents.latex import vocabulary
from rsttools.formats.documents.latex.definitions import Definitions
from rsttools.formats.documents.markup.looks import is_tiny, is_white


class Looks:
    def __init__(self, definitions: Definitions) -> None:
        self.definitions, self.tokens = definitions, definitions.tokens
        self.white_names = {"white", "White"}

    def is_unseen(self) -> bool:
        looks = self.definitions.looks
        return looks["tiny"] or looks["white"] and not looks["painted"]

    def in_case(self, text: str) -> str:
        looks = self.definitions.looks
        return text.upper() if looks["upper"] else text.lower() if looks["lower"] else text

    def take_case(self, name: str) -> bool:
        """Carry out the command, if it changes the case of letters."""
        if name in ("@upper", "@lower"):
            self.definitions.set_look("upper", name == "@upper")
            self.definitions.set_look("lower", name == "@lower")
        elif case := re.fullmatch("(?:make(?:text)?)?(upper|lower)case", name.lower()):
            self.tokens.skip(re.compile(r"\s*\\expandafter"))
            self.tokens.put_back(["{", f"\\@{case[1]}", *self.tokens.argument(), "}"])
        else:
            return False
        return True

    def take_size(self, name: str, in_preamble: bool) -> bool:
        """Carry out the command, if it sizes text."""
        if name == "fontsize":
            size = "".join(self.tokens.arguments("mm")[0]).strip()
            self.definitions.set_look("tiny", is_tiny(f"{size}pt" if size[-1:].isdigit() else size) and not in_preamble)
        elif name in vocabulary.SIZES:
            self.tokens.skip_own_space()
            self.definitions.set_look("tiny", False)
        else:
            return False
        return True

    def take_colour(self, name: str, in_preamble: bool) -> bool:
        """Carry out the command, if it colours text or what is behind it."""
        tokens, set_look = self.tokens, self.definitions.set_look
        if name in ("color", "normalcolor"):
            is_now_white = name == "color" and self._takes_white()
            set_look("white", is_now_white and not in_preamble)
        elif name in ("textcolor", "colorbox", "fcolorbox"):
            tokens.arguments("om" if name == "fcolorbox" else "")
            colour = "white" if self._takes_white() else "black"
            command = "\\color" if name == "textcolor" else "\\cellcolor"
            tokens.put_back(["{", command, "{", colour, "}", *tokens.argument(), "}"])
        elif name in ("cellcolor", "rowcolor"):
            set_look("painted", not self._takes_white() or self.definitions.looks["painted"])
        elif name == "pagecolor":
            self.definitions.looks["painted"] = not self._takes_white()
        elif name in ("setbeamercolor", "rowcolors"):
            tokens.arguments("somm" if name == "setbeamercolor" else "sommm")
            set_look("painted", True)
        elif name == "colorlet":
            colour = "".join(tokens.arguments("om")[1])
            (self.white_names.add if self._takes_white() else self.white_names.discard)(colour)
        elif name == "definecolor":
            _, colour, _, value = map("".join, tokens.arguments("ommm"))
            if value == "1" or is_white(value):
                self.white_names.add(colour)
        else:
            return False
        return True

    def _takes_white(self) -> bool:
        """Takes a colour, with its optional model."""
        model, colour = map("".join, self.tokens.arguments("om"))
        if model:
            return colour == "1" or is_white(colour)
        # `red!20!blue` is a mixture, whose last colour is white unless it is named.
        first, *rest = colour.replace(" ", "").split("!")
        white = first in self.white_names
        for share, other in zip(rest[::2], [*rest[1::2], "white"], strict=False):
            white = (white or share == "0") and (other in self.white_names or share == "100")
        return white
