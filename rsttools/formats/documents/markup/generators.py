"""The private markup of programs that make web pages, and what it means in standard HTML."""

from typing import NamedTuple

from lxml.etree import _Element as Element

from rsttools.formats.documents.markup.looks import replace_content, text_of

UNSEEN_CLASSES = {
    *("headerlink", "linenos", "toctree-l1"),  # Sphinx
    *("list-of-tables", "list-of-figures", "list-of-examples"),  # DocBook
    *("ttname", "ttdeci", "ttdoc", "ttdef", "ingroups"),  # Doxygen
    *("jp-InputPrompt", "jp-OutputPrompt", "input_prompt", "output_prompt"),  # Jupyter
    *("slick-cloned", "swiper-slide-duplicate"),  # Slide shows
    *("mw-editsection", "footnote-back", "dropdown-menu"),  # MediaWiki, Pandoc and Bootstrap
}
# As Word, LibreOffice, Google Docs and Pandoc export them. Pandoc's deletions go the same way.
COMMENTS = (
    "/descendant::*[@class='msocomanchor' or @class='msocomtxt' or self::a[starts-with(@href, '#cmnt')]"
    " or self::div[p[1]/a[starts-with(@href, '#cmnt_ref')] or contains(@style, 'mso-element:comment-list')]"
    " or self::span[@data-author][@class='comment-start' or @class='deletion']"
    " or @class='annotation_style_by_filter']"
)


class _Meaning(NamedTuple):
    tag: str | None = None
    role: str | None = None


def _has_class(name: str) -> str:
    return f"contains(concat(' ', normalize-space(@class), ' '), ' {name} ')"


_CAPTION, _LAYOUT, _MAIN = _Meaning(tag="figcaption"), _Meaning(role="presentation"), _Meaning(role="main")
_MENU = _Meaning(role="navigation")
_MEANINGS = {
    # Docutils and Sphinx. An `hlist` is a list in columns.
    "div[@class = 'code-block-caption']": _CAPTION,
    "*[@class = 'caption'][self::p or self::div][parent::div[contains(@class, 'figure')]]": _CAPTION,
    f"table[{_has_class('hlist')}]": _LAYOUT,
    # DocBook, which lays out a note beside its icon.
    "*[@class = 'title'][self::p or self::div][parent::div[@class = 'table' or @class = 'figure']]": _CAPTION,
    "table[@summary][parent::div[contains(' note tip warning caution important ', concat(' ', @class, ' '))]]": _LAYOUT,
    # Doxygen
    "div[@class = 'contents'][preceding-sibling::div[1][@class = 'header']/div[@class = 'headertitle']]": _MAIN,
    "div[@class = 'headertitle'][../following-sibling::div[1][@class = 'contents']]": _MAIN,
    # Publican, GAPDoc and mdBook, whose menus have words that are no links
    f"ul[{_has_class('docnav')}]": _MENU,
    "div[@id = 'banner'][following-sibling::ul[starts-with(@class, 'docnav')]]": _MENU,
    "div[starts-with(@class, 'chlink') or @id = 'menu-bar']": _MENU,
    # Substack, whose own style sheet raises the mark
    "a[@class = 'footnote-anchor']": _Meaning(role="doc-noteref"),
    # WordPress
    "p[@class = 'wp-caption-text']": _CAPTION,
    # Bootstrap
    f"*[@tabindex = '-1'][{_has_class('modal')}]": _Meaning(role="dialog"),
    # LibreOffice's marks of notes, and its running heads
    "span[@class = 'Footnote_20_anchor' or @class = 'Endnote_20_anchor']": _Meaning(tag="sup"),
    "div[@title = 'header' or @title = 'footer']": _Meaning(role="contentinfo"),
    # An e-book's play
    "table[(. | tbody)/tr/td[@role = 'doc-z3998:persona']]": _LAYOUT,
}


def standardize(root: Element) -> None:
    for path, (tag, role) in _MEANINGS.items():
        for element in root.xpath(f"/descendant::{path}"):
            element.tag = tag or element.tag
            if role:
                element.set("role", role)
    for listing in root.xpath("//div[@class = 'fragment'][div[@class = 'line']]"):  # Doxygen's.
        for number in listing.xpath("div/span[@class = 'lineno']"):
            number.clear(keep_tail=True)
        listing.tag = "pre"
        listing.set("class", "code")
    for mark in root.xpath("//a[@class = 'sdfootnotesym' or @class = 'sdendnotesym']"):  # LibreOffice's.
        replace_content(mark, f"[{text_of(mark)}] ")
