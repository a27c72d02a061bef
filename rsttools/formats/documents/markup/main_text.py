"""Which elements of a page are its text, and which are scripts, navigation or not shown at all."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from lxml.etree import _Element as Element

from rsttools.core.paragraphs import SURE_STOPS
from rsttools.formats.documents.interviews import are_turns
from rsttools.formats.documents.markup.generators import UNSEEN_CLASSES
from rsttools.formats.documents.markup.inline import arranges_blocks
from rsttools.formats.documents.markup.looks import is_out_of_flow, is_styled_as_block, text_of, typed_in

SCRIPTS, MENUS, HIDDEN, FRAMES = "scripts", "menus and footers", "hidden text", "frames"
OUTSIDE = "what is outside <main>"
UNSEEN = "unseen"
"""Needs no note, since nobody would look for it in the text."""
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_BY_TAG = {
    **dict.fromkeys(["script", "noscript"], SCRIPTS),
    **dict.fromkeys(["style", "title", "template", "svg", "canvas", "video", "audio", "noembed", "noframes"], UNSEEN),
    **dict.fromkeys(["select", "textarea", "datalist", "rp", "annotation", "annotation-xml"], UNSEEN),
    **dict.fromkeys(["iframe", "frame"], FRAMES),
    "nav": MENUS,
    "rt": "ruby text",
}

_MAIN = "/descendant::*[self::main or @role = 'main']"
_MENU_ROLES = {"navigation", "menu", "menubar", "search", "contentinfo", "doc-toc", "dialog", "alertdialog"}
_MENU_NAME = re.compile(
    r"nav|menu|sidebar|breadcrumb|pagination|related|picker|header|footer|(?<!table-)contents|(?<![a-z])(toc|skip)"
)
_MENU_SUMMARY = re.compile(
    r"(?i)(?:(?:site|page|header|footer) )?navigation(?: (?:header|footer|bar|links|menu|table))?"
)
_FOOTER_NAME = re.compile(r"(?:^|\s)(?:page[-_]?)?footer(?:\s|$)")
_SITE_NOTICE_NAME = re.compile(
    r"(?:^|\s)(?:site[-_]?footer|breadcrumbs?)(?:\s|$)|cookie[-_]?(?:banner|consent|notice|bar)|help-popup"
)
_NOTE_NAMES = {"doc-endnotes", "doc-footnote", "footnotes"}
_NOTE_MARK = re.compile(r"\W*(?:\d+|[a-z*†‡])\W*")
_LONGEST_LABEL = 20
_LONGEST_FOOTER = 1000
_LONGEST_VALUE, _MOST_PARAGRAPHS_OF_VALUE = 100, 3
_FEWEST_MENU_LINKS, _FEWEST_IN_SIDEBAR, _LONGEST_MENU_LINK = 3, 10, 30
_FOR_SCREEN_READERS = re.compile(
    r"(?<![\w:-])(?!not-)(?:[a-z]+-){0,2}(?:sr-only|visually-?hidden|screen-reader-text|show-for-sr|element-invisible"
    r"|a-offscreen)(?!\S)"
)
_WIDTHS, _NO_DISPLAY = ("sm", "md", "lg", "xl"), ("none", "hidden")
_DISPLAY_FROM_WIDTH = re.compile(
    r"(?<!\S)(?:d-)?(sm|md|lg|xl)[-:](none|hidden|block|inline(?:-\w+)?|flex|grid|table(?:-\w+)?|contents)(?!\S)"
)
_ONLY_ON_PHONES = re.compile(r"(?<!\S)(?:visible-(?:xs|sm|md)\b|hidden-lg(?!\S))")
_PAGE_NUMBER_CLASSES = {"pagenum", "pageno", "pagenumber", "page-number", "pagebreak"}
_LINE_NUMBER_CLASS = re.compile(r"(?<!\S)l(?:ine)?[-_]?n(?:o|um|umber)?(?!\S)", re.IGNORECASE)
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:[ps]|pg|p[aá]g(?:e|ina)?|seite|sid[ae]|blz|str|стр)\W*)?(?:\d+|[ivxlc]+)\W*", re.IGNORECASE
)
_NAMES_A_PAGE = re.compile(r"\b(?:[Pp]ages?|pp?\.)\s$")
_FOLD_NAME = re.compile(r"(?<![a-z])tab(?!le)|accordion|collaps|spoiler|faq", re.IGNORECASE)
_PERMALINKS = {"#", "¶", "§", "🔗", "↩", "↩︎"}
_SENTENCE_GOES_ON = re.compile(r"\s?\d|\s[a-z]")
_BOXES = {"div", "ul", "ol", "dl", "table", "td", "section", "header", "details", "form", "menu"}
_PROSE_HOLDERS = ("article", "section", "aside", "div", "p", "blockquote", "ul", "ol", "dl", "table", "details")
_TEXT_BLOCKS = ("p", "blockquote", "ul", "ol", "dl", "table")
_SENTENCE_END = re.compile(rf"\w[.!?][\"'”’)]?(?:\s|$)|[{SURE_STOPS}]")
_SENTENCES = re.compile(rf"[“‘\"]?[^\W\da-z_]\S*(?:\s+\S+){{5,}}[.!?][\"”’]?|.{{8,}}[{SURE_STOPS}][\"”’」]?")
_SPEAKERS = re.compile("speakers?|sprecher(?:in)?|locuteur|hablante", re.IGNORECASE)
_LAST_CELLS = "(. | tbody)/tr[position() > 1 or ../../thead]/*[last()]"
_SENTENCE_HOLDERS = {"p", "li", "dt", "dd", "summary", *HEADINGS}


class MainText:
    def __init__(self, root: Element, is_whole_page: bool, notes: Sequence[Element] = ()) -> None:
        """Markdown is all main text, so what marks a page's surroundings means nothing in it."""
        self._root = root
        self._is_whole_page = is_whole_page
        self._tops: set[Element] = set()
        self.is_for_layout = cache(self._is_for_layout)
        controls = root.xpath("//@aria-controls | //@onclick | //@data-target | //@data-bs-target | //@data-tab")
        self._folded = {id for control in controls for id in re.findall(r"[\w:-]+", str(control))}
        """The ids of what a click may show."""
        # React sends the later parts of a page hidden, and a script moves them into place.
        self._folded.update(part.get("id", "") for part in root.xpath("//div[@hidden][starts-with(@id, 'S:')]"))
        if is_whole_page:
            mains = root.xpath(_MAIN)
            self._tops = {main for main in mains if self._lengths[main][0] and not self._is_hidden(main)}
        if self._tops:
            has_title = any(top.find(".//h1") is not None for top in self._tops)
            title = [] if has_title else _title_above(root, self._tops)
            taken = {related for top in self._tops for related in (*top.iter(), *top.iterancestors())}
            for element in root.iter(*_PROSE_HOLDERS):
                if element not in taken and self._is_prose(element):
                    self._tops.add(element)
                    taken.update(element.iter())
            self._tops.update(title)
            for heading in reversed(list(root.iter(*HEADINGS))):  # Since one may lead another.
                if heading not in taken and _next_element(heading) in self._tops and self._is_title(heading):
                    self._tops.add(heading)
        self._above = {ancestor for top in self._tops for ancestor in top.iterancestors()}
        self._in_tops = {inner for top in self._tops for inner in top.iter()}
        self._keep_notes(notes)

    def _keep_notes(self, notes: Sequence[Element]) -> None:
        """Notes are text even in a footer, whose other content stays out."""
        kept, is_surrounding = self._tops | self._above, cache(self._is_surrounding)
        for note in notes:
            path = [note, *note.iterancestors()]
            if any(part.tag in _BY_TAG or part.get("role") == "dialog" or self._is_hidden(part) for part in path):
                continue
            if around := [at for at, part in enumerate(path) if part not in kept and is_surrounding(part)]:
                footer = path[1 : around[-1] + 1]
                self._tops.add(note)
                self._above.update(path[1:] if kept else footer)
                self._in_tops.difference_update(footer)
        self._in_tops.update(inner for note in self._tops - kept for inner in note.iter())

    def is_wrapper(self, element: Element) -> bool:
        """Whether the main text lies inside this element, whose other content is then its surroundings."""
        return element in self._above and element not in self._in_tops

    def why_left_out(self, element: Element, in_wrapper: bool) -> str | None:
        if element in self._tops or element in self._above or element.tag in ("html", "head", "body"):
            return None
        if reason := _BY_TAG.get(str(element.tag)):
            return reason
        if element.tag == "object" and element.get("data"):  # Its words show only if its file cannot.
            return FRAMES
        if self._is_hidden(element):
            return HIDDEN if self._is_whole_page and self._lengths[element][0] > _LONGEST_LABEL else UNSEEN
        is_menu = self._is_whole_page and self._is_surrounding(element)
        if is_menu or in_wrapper:
            is_menu = is_menu or self._is_mostly_links(element)
            return UNSEEN if not self._lengths[element][0] else MENUS if is_menu else OUTSIDE
        return None

    def may_be_content(self, surrounding: Element) -> bool:
        has_words = self._lengths[surrounding][0] > _LONGEST_LABEL
        return has_words and not self._is_mostly_links(surrounding)

    def _is_hidden(self, element: Element) -> bool:
        """What a click on a tab or a fold would show is not hidden."""
        classes, role = element.get("class", ""), element.get("role")
        is_fold = role in ("tab", "tabpanel") or element.get("id") in self._folded or _FOLD_NAME.search(classes)
        if element.tag == "button":
            toggles = element.get("data-toggle", element.get("data-bs-toggle")) in ("collapse", "tab", "pill")
            is_label = is_fold or toggles or element.get("aria-controls") or element.get("aria-expanded")
            return not is_label and not _is_among_words(element) and not _fills_a_cell(element)
        if element.tag == "a" and "#" in element.get("href", "") and text_of(element) in _PERMALINKS:
            return not _SENTENCE_GOES_ON.match(element.tail or "") or not _follows_a_word(element)
        if element.get("hidden") not in (None, "until-found"):
            return not is_fold and not _follows_a_switch(element)
        is_closed = element.tag == "dialog" and element.get("open") is None
        return is_closed or _has_hidden_class(element)

    def _is_prose(self, element: Element) -> bool:
        """Not every page puts all of its text in its main element."""
        length, linked = self._lengths[element]
        # A sentence may be mostly one link, but its full stop is not.
        is_sentence = element.tag == "p" and len(element) and (element[-1].tail or "").rstrip().endswith(".")
        if self._is_mostly_links(element) and not is_sentence:
            return False
        is_plain = element.tag == "article" or length > _LONGEST_LABEL and not linked
        if not is_plain and not _SENTENCE_END.search(typed_in(element)):
            return False
        return self._is_shown(element)

    def _is_title(self, heading: Element) -> bool:
        """A site's name is a link."""
        return not self._is_mostly_links(heading) and self._is_shown(heading)

    def _is_shown(self, element: Element) -> bool:
        return not any(
            part.tag in _BY_TAG or self._is_hidden(part) or self._is_surrounding(part)
            for part in (element, *element.iterancestors())
        )

    def _is_surrounding(self, element: Element) -> bool:
        role = element.get("role")
        if role == "dialog" and element.get("id") in self._folded and _is_in_text(element):
            return False
        if role in _MENU_ROLES or _MENU_SUMMARY.fullmatch(element.get("summary", "")) or self._is_table_menu(element):
            return True
        if element.tag in ("header", "footer", "aside") or role in ("banner", "complementary"):
            holds_title = element.tag != "footer" and element.find(".//h1") is not None
            is_own = not self._is_mostly_links(element) and (element.tag == "aside" or self._frames_a_part(element))
            if not (_is_in_text(element) or holds_title or is_own):
                return True
        if element.tag not in _BOXES:
            return False
        if element in self._above_headings and self._is_long_menu(element):
            return True
        # A name alone is not enough: `<div class="has-sidebar">` may hold the whole text.
        names = f"{element.get('class', '')} {element.get('id', '')}".lower()
        if _is_named_after_heading(element) and self._has_own_words(element):
            names = element.get("class", "").lower()
        is_footer = _FOOTER_NAME.search(names) and not _is_in_text(element)
        if (is_footer or _SITE_NOTICE_NAME.search(names)) and element.tag != "section":
            return self._lengths[element][0] < _LONGEST_FOOTER and element.find(".//h1") is None
        return bool(_MENU_NAME.search(names)) and self._is_mostly_links(element) and element.find(".//h1") is None

    def _is_long_menu(self, box: Element) -> bool:
        length, linked = self._lengths[box]
        fewest = max(_FEWEST_IN_SIDEBAR, linked / _LONGEST_MENU_LINK)
        return 10 * linked > 9 * length and len(box.findall(".//li/a")) >= fewest

    @cached_property
    def _above_headings(self) -> set[Element]:
        """What ends before the page's first heading."""
        first = next(self._root.iter(*HEADINGS), None)
        return set() if first is None else set(first.xpath("preceding::*"))

    def _frames_a_part(self, element: Element) -> bool:
        """Whether a header or footer belongs to some of the text, though no article or section says so."""
        parent = element.getparent()
        if parent is None or element.get("role") or element.find(".//nav") is not None:
            return False
        if element.tag == "header" and next(element.iter(*HEADINGS), None) is not None:
            return not self._tops
        beside = (next(element.itersiblings("*", preceding=back), None) for back in (True, False))
        if not any(other is not None and _is_text_block(other) for other in beside):
            return False
        is_whole_page = self._lengths[parent][0] == self._lengths[next(self._root.iter("body"), self._root)][0]
        return not is_whole_page

    def _has_own_words(self, section: Element) -> bool:
        """Below its heading, which may be a link back to the table of contents."""
        return any(
            child.tag not in HEADINGS and not self._is_mostly_links(child) and self._lengths[child][0]
            for child in section
        )

    def _is_mostly_links(self, element: Element) -> bool:
        length, linked = self._lengths[element]
        return 2 * linked > length

    def _is_table_menu(self, element: Element) -> bool:
        """An old page's menu has no name. It is a row, a column or a cell of the layout, of nearly all short links."""
        if element.tag not in ("table", "td"):
            return False
        length, linked = self._lengths[element]
        if 4 * linked <= 3 * length or next(element.iterdescendants("table", "th", *HEADINGS), None) is not None:
            return False
        links = len(element.findall(".//a[@href]"))
        if links < _FEWEST_MENU_LINKS or linked > links * _LONGEST_MENU_LINK or _SENTENCE_END.search(text_of(element)):
            return False
        if element.xpath(".//*[contains(@class, 'comment') or contains(@class, 'post')][normalize-space()]"):
            return False
        if element.xpath("ancestor::article | ancestor::main | ancestor::section | ancestor::*[@role = 'main']"):
            return False
        if element.tag == "td":
            return any(map(self.is_for_layout, islice(element.iterancestors("table"), 1)))
        if getattr(element.getprevious(), "tag", None) in HEADINGS[1:]:
            return False
        return len(element.findall(".//tr")) == 1 or self.is_for_layout(element)

    def _is_for_layout(self, table: Element) -> bool:
        """Old pages and e-mails arrange their prose with tables. One of data has a header, or values side by side."""
        if arranges_blocks(table) or self._is_mostly_passages(table):
            return True
        headers = table.xpath("thead//td | (. | thead | tbody)/tr/th")
        names_speakers = any(_SPEAKERS.fullmatch(text_of(cell)) for cell in headers[:2])
        has_header = headers and not (names_speakers and any(" " in text_of(cell) for cell in table.xpath(_LAST_CELLS)))
        if table.get("role") == "table" or has_header:
            return False
        has_posts = bool(table.xpath("(. | tbody)/tr/td/div/p[2]"))  # A forum's, of several paragraphs.
        return has_posts or self._has_rows_of_prose(table)

    def _is_mostly_passages(self, table: Element) -> bool:
        passages = filter(_has_paragraphs, table.xpath("(. | tbody)/tr/td"))
        in_passages = sum(self._lengths[cell][0] for cell in passages if _count_sentences(cell) > 1)
        return 2 * in_passages > self._lengths[table][0]

    def _has_rows_of_prose(self, table: Element) -> bool:
        rows = [[cell for cell in row.iter("td") if self._lengths[cell][0]] for row in table.iter("tr")]
        lengths = {cell: self._lengths[cell][0] for cells in rows for cell in cells}
        alone = [cells[0] for cells in rows if len(cells) == 1]
        are_figures = 2 * sum(not any(map(str.isalpha, text_of(cell))) for cell in alone) > max(2, len(alone))
        if len(alone) == len(lengths) and not are_figures or are_turns([list(map(text_of, cells)) for cells in rows]):
            return True
        prose = {cell for cell in alone if _SENTENCE_END.search(text_of(cell))}
        # A label with sentences beside it, as in a memo or a play.
        prose.update(cells[1] for cells in rows if len(cells) == 2 and _SENTENCES.fullmatch(text_of(cells[1])))
        longest = max(lengths, key=lengths.__getitem__)
        is_column = len(longest.findall("p")) > _MOST_PARAGRAPHS_OF_VALUE and not _SENTENCE_END.search(text_of(longest))
        if lengths[longest] > _LONGEST_VALUE and not is_column or len(_SENTENCE_END.findall(text_of(longest))) > 1:
            prose.add(longest)
        return 2 * sum(lengths[cell] for cell in prose) > sum(lengths.values())

    @cached_property
    def _lengths(self) -> dict[Element, tuple[int, int]]:
        """How many characters each element holds, and how many of those are in links."""
        lengths: dict[Element, tuple[int, int]] = {}
        for element in reversed(list(self._root.iter())):
            if not isinstance(element.tag, str) or element.tag in ("script", "style"):
                lengths[element] = 0, 0
                continue
            length = len((element.text or "").strip())
            length += sum(lengths[child][0] + len((child.tail or "").strip()) for child in element)
            is_link = element.tag == "a" and "href" in element.attrib
            lengths[element] = length, length if is_link else sum(lengths[child][1] for child in element)
        return lengths


def _is_text_block(element: Element) -> bool:
    return element.tag in _TEXT_BLOCKS or element.tag == "div" and bool(_SENTENCE_END.search(element.text or ""))


def _has_paragraphs(cell: Element) -> bool:
    has_gap = any(not line.tail and getattr(line.getnext(), "tag", None) == "br" for line in cell.iter("br"))
    return has_gap or len(cell.findall("p")) > 1


def _count_sentences(cell: Element) -> int:
    return sum(len(_SENTENCE_END.findall(str(text))) for text in cell.itertext())


def drop_page_and_line_numbers(root: Element) -> None:
    """A line's number must stand in the margin, since a sentence may name a line, or a page."""
    for element in root.xpath("//*[@class or @role]"):
        classes = element.get("class", "")
        is_page = element.get("role") == "doc-pagebreak" or not _PAGE_NUMBER_CLASSES.isdisjoint(classes.split())
        is_marked = is_page or _LINE_NUMBER_CLASS.search(classes) and is_out_of_flow(element)
        if is_marked and _PAGE_NUMBER.fullmatch(text_of(element)) and not _is_page_reference(element):
            typed = typed_in(element)
            del element[:]
            element.text = None if typed == typed.strip() else " "


def _is_page_reference(number: Element) -> bool:
    before = str(number.xpath("string(preceding-sibling::node()[1])"))
    return not is_out_of_flow(number) and bool(_NAMES_A_PAGE.search(before[-12:]))


def unlink_tabs(root: Element) -> None:
    """Their labels are links in a list that is named `nav`, and so would look like a menu."""
    for tab in root.xpath(
        "//*[@role = 'tab' or @data-toggle = 'tab' or @data-bs-toggle = 'tab' or @data-toggle = 'pill']"
    ):
        if tab.get("href", "#").startswith("#"):
            tab.attrib.pop("href", "")
            tab.set("role", "tab")
    for menu in root.xpath("//nav[.//*[@role = 'tab']][not(.//a[@href])]"):
        menu.tag = "div"


def is_unseen(element: Element) -> bool:
    """By its own markup, though it may be a fold."""
    return "hidden" in element.attrib or _has_hidden_class(element)


def _has_hidden_class(element: Element) -> bool:
    return is_for_other_screens(element) or not UNSEEN_CLASSES.isdisjoint(element.get("class", "").split())


def is_for_other_screens(element: Element) -> bool:
    """For screen readers, or for phones by the classes of Bootstrap and Tailwind."""
    classes = element.get("class", "")
    displays = sorted((_WIDTHS.index(width), display) for width, display in _DISPLAY_FROM_WIDTH.findall(classes))
    is_for_phones = _ONLY_ON_PHONES.search(classes) and "visible-lg" not in classes
    return bool(_FOR_SCREEN_READERS.search(classes) or is_for_phones or displays and displays[-1][1] in _NO_DISPLAY)


def is_named_as_notes(element: Element) -> bool:
    return not _NOTE_NAMES.isdisjoint([element.get("role"), *element.get("class", "").split()])


def notes_in(root: Element) -> Iterator[Element]:
    """By their names, or by the raised marks that link to them."""
    marks = root.xpath("/descendant::a[sup or ancestor::sup]")
    targets = {mark.get("href") for mark in marks if _NOTE_MARK.fullmatch(text_of(mark))}
    for element in root.iter("*"):
        if is_named_as_notes(element):
            yield element
        elif f"#{element.get('id') or element.get('name')}" in targets:
            yield from element.xpath("ancestor-or-self::*[not(self::a or self::sup or self::span)][1]")


def _title_above(root: Element, mains: set[Element]) -> list[Element]:
    """The last `<h1>` before the main element, unless it is a link, as a site's name is."""
    title: list[Element] = []
    for element in root.iter("*"):
        if element in mains:
            break
        if element.tag == "h1" and element.find(".//a[@href]") is None:
            title = [element] if next(element.iterancestors("nav", "aside", "a"), None) is None else title
    return title


def _next_element(element: Element) -> Element | None:
    return next((one for one in element.itersiblings() if one.tag != "comment"), None)


def _follows_a_switch(element: Element) -> bool:
    """As the answer does in a list of questions."""
    before = next((one for one in element.itersiblings(preceding=True) if one.tag != "comment"), None)
    if before is None or element.tag == "span":
        return False
    is_named = before.tag in ("button", "a", "dt", *HEADINGS) and _FOLD_NAME.search(before.get("class", ""))
    # The switch may be in a heading, or in a wrapper that says nothing else.
    switches = before.xpath("descendant-or-self::*[@onclick or @aria-expanded]")
    is_all = switches and switches[0].xpath("normalize-space()") == before.xpath("normalize-space()")
    return bool(is_named or is_all or switches and before.tag in ("dt", "header", *HEADINGS))


def _is_among_words(button: Element) -> bool:
    holder = next(button.iterancestors(*_SENTENCE_HOLDERS), None)
    if holder is None:
        return False
    is_only_child = button.getparent() is holder and button.getprevious() is None and button.getnext() is None
    is_alone = is_only_child and not f"{holder.text or ''}{button.tail or ''}".strip()
    return not is_alone if holder.tag == "p" else is_alone or holder.tag not in HEADINGS or bool(button.tail)


def _follows_a_word(link: Element) -> bool:
    previous = link.getprevious()
    before = getattr(link.getparent(), "text", "") if previous is None else previous.tail or text_of(previous)
    return bool(before and before.strip())


def _fills_a_cell(button: Element) -> bool:
    """A table may be sorted by such buttons, but one beside the name only says `Sort`."""
    cells = button.xpath(
        "ancestor::*[self::th or self::td[../td[2]] or parent::tr/parent::thead or @role = 'columnheader'][1]"
    )
    is_shown = "not(ancestor::button or ancestor::svg or ancestor::*[@aria-hidden = 'true'])"
    return any(not any(map(str.isalnum, "".join(cell.xpath(f".//text()[{is_shown}]")))) for cell in cells)


def _is_named_after_heading(box: Element) -> bool:
    """Docutils and Pandoc make a section's id from its heading, so the id says nothing of its purpose."""
    return "section" in box.get("class", "").split() and any(child.tag in HEADINGS for child in box)


def stands_alone(element: Element) -> bool:
    """Whether it is the label of a tab or a fold, or is styled as a block."""
    if element.tag == "button":
        return not _is_among_words(element)
    if is_styled_as_block(element):
        return next(element.iterancestors("p"), None) is None
    return element.get("role") == "tab" or element.tag == "label" and "tab" in element.get("for", "").lower()


def _is_in_text(element: Element) -> bool:
    """A header or footer there is the text's own, such as a byline or a correction, and not the site's."""
    return any(
        above.tag in ("article", "section", "blockquote", "main", "figure") or above.get("role") == "main"
        for above in element.iterancestors()
    )
