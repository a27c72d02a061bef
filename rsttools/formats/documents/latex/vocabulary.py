"""What the commands and environments of LaTeX and its common packages show. Any other keeps its arguments' words."""

import re
from html import unescape

from rsttools.formats.documents.latex.tokens import HTML, Macro
from rsttools.formats.documents.markup.blanks import LEADER_HTML
from rsttools.formats.documents.markup.inline import REFERENCES

SIZES = ("tiny", "scriptsize", "footnotesize", "small", "normalsize", "large", "Large", "LARGE", "huge", "Huge")
# By their parameters and what they show. `<@x>` and `</@>` enclose what is moved: to the notes, say.
# `\@gap` is a space if its length is wide enough to part words, `\@unit` spells a unit, and `\@language` switches.
_COMMANDS = {
    ("soom", "<h1>#4</h1>"): "part chapter addchap",
    ("soom", "<h2>#4</h2>"): "section addsec",
    ("soom", "<h3>#4</h3>"): "subsection frametitle",
    ("soom", "<h4>#4</h4>"): "subsubsection bmhead minisec",
    ("soom", "<h5>#4</h5>"): "paragraph",
    ("soom", "<h6>#4</h6>"): "subparagraph",
    ("om", "<@title><h1>#2</h1></@>"): "title icmltitle",
    ("somo", "<@author><hr>#3<hr></@>"): "author authorsnames",
    ("om", "<@date><hr>#2<hr></@>"): "date",
    ("som", "<@front><hr>#3<hr></@>"): "abstract subtitle affiliation affil address institute email ead keywords "
    "dedication dedicatory subjclass subject publishers titlehead signature extrainfo",
    ("om", "<@front><hr>#2<hr></@>"): "tnotetext cortext fntext phone homepage ccsdesc orcid",
    ("om", "<@front><hr>#1 #2<hr></@>"): "altaffiliation",
    ("om", "<@note>#2</@>"): "marginpar marginnote note sidepar sidebar",
    ("som", "<figcaption>#3</figcaption>"): "caption subcaption tablecaption",
    ("somoom", "<hr>#3<hr>#6"): "subcaptionbox",
    ("om", "<p>[#2] "): "bibitem",
    ("m", "<sup>#1</sup>"): "textsuperscript up fup inst orcidID",
    ("m", "[#1]"): "tnote",
    ("m", "<sub>#1</sub>"): "textsubscript",
    ("om", r"\@language{#2}"): "selectlanguage",
    ("omm", r"{\@language{#2}#3}"): "foreignlanguage",
    ("sm", "[#2]"): "citetext textins",
    ("", "-"): "hyp",
    ("mmm", "#3"): "discretionary",
    ("", "«"): "og",
    ("", r"\unskip»"): "fg",
    ("", "er"): "ier",
    ("", "re"): "iere",
    ("", "e"): "ieme",
    ("", r"\unskip, "): "sep",
    **{("", name.title()): f"{name}name" for name in ("figure", "table")},
    ("sm", "___"): "censor blackout xblackout censorbox",
    ("omom", r"#3#2 \@unit{#4}"): "SI qty",
    ("ommm", r"#2–#3 \@unit{#4}"): "SIrange qtyrange",
    ("omm", "#2–#3"): "numrange",
    ("om", "#2"): "num highlight chhighlight",
    ("m", "#1"): "alert structure colhead tablehead fnm sur IEEEauthorblockN DIFadd natexlab NoCaseChange",
    ("m", "<hr>#1<hr>"): "opening closing framesubtitle IEEEauthorblockA tablecomments centerline leftline rightline",
    **{("m", f"<hr>{label}: #1<hr>"): label for label in ("encl", "cc")},
    ("m", "<hr>if #1 then<hr>"): "If IF",
    ("m", "<hr>else if #1 then<hr>"): "ElsIf ELSIF",
    ("m", "<hr>while #1 do<hr>"): "While WHILE",
    ("m", "<hr>for #1 do<hr>"): "For FOR",
    ("mm", "<blockquote>#1<hr>#2</blockquote>"): "epigraph",
    ("omm", "#2#3"): "IEEEPARstart",
    ("o", "#1"): "twocolumn",
    ("om", "<a>#2</a>"): "hyperref",
    ("mm", "#1"): "texorpdfstring",
    ("omm", "#2"): "replaced chreplaced",
    ("omm", "#3"): "glslink glsdisp PY PYG hyperlink hypertarget rotatebox scalebox",
    ("smmm", "#4"): "resizebox",
    ("omomom", "#6"): "multirow",
    ("ooomm", " #5 "): "parbox",
    ("oom", r"\@gap{#1}#3\@gap{#1}"): "makebox framebox",
    ("sm", r"\@gap{#2}"): "hspace vspace addvspace",
    ("m", r"<@\underline>#1</@>"): "underline ul uline uuline uwave dotuline dashuline",
    ("", LEADER_HTML): "hrulefill dotfill",
    ("m", " "): "phantom hphantom",
    ("om", "<hr>"): "column",
    ("moom", "#4"): "raisebox adjustbox",
    ("o", ""): "tableofcontents makecell shortstack added chadded printbibliography "
    "authornotemark printindex pagebreak nopagebreak nolinebreak toprule midrule bottomrule addlinespace",
    ("som", ""): "epsfig epsfbox psfig plotone tnoteref corref fnref "
    "glsadd index nocite pagestyle thispagestyle pagenumbering bibliography bibliographystyle addbibresource "
    "missingfigure vphantom sout xout st deleted todo hypersetup graphicspath geometry captionsetup lstset tikzset "
    "pgfplotsset sisetup usetikzlibrary usetheme usecolortheme theoremstyle hyphenation "
    "cline noalign newlength linespread setstretch enlargethispage includeonly "
    "markright lhead chead rhead lfoot cfoot rfoot fancyhead fancyfoot fancyhf shorttitle shortauthors "
    "titlerunning authorrunning icmltitlerunning runningtitle sectionmark chaptermark mathversion typeout "
    "fontfamily fontseries fontshape urlstyle setcitestyle tablecolumns tablewidth excludecomment "
    "pdfstringdefDisableCommands pdfcomment pdfmargincomment fxnote fxwarning DIFdel newgeometry cancel "
    "setbeamerfont useinnertheme useoutertheme setbeameroption comment chcomment chdeleted fxerror fxfatal "
    "setbeamercovered usebeamerfont usebeamercolor fontencoding newsavebox message errmessage wlog special pdfinfo",
    ("omo", ""): "documentstyle usepackage RequirePackage",
    ("omm", ""): "setlength addtolength nomenclature markboth "
    "pdfbookmark PassOptionsToClass "
    "PassOptionsToPackage lstdefinestyle lstdefinelanguage addtocontents fancypagestyle addto "
    "settowidth PackageInfo PackageWarning PackageWarningNoLine ClassInfo ClassWarning ClassWarningNoLine",
    ("mmmm", ""): "usefont",
    ("ommm", ""): "addcontentsline crefname Crefname specialrule DefineVerbatimEnvironment",
    ("", "<hr>"): "par ps and And AND newpage clearpage cleardoublepage bigskip medskip smallskip State STATE "
    "vfill vfil bigbreak medbreak smallbreak",
    ("", " "): "quad qquad hfill hfil space enspace thinspace newline newblock break ; : , > \n hss enskip "
    "nobreakspace",
    ("", ""): "emph textbf textit textsc textsf textsl textrm textup textmd textnormal mbox "
    "text hl bf it em sc sf sl tt rm centering raggedright raggedleft noindent indent relax "
    "protect xspace maketitle listoffigures listoftables appendix frontmatter mainmatter backmatter "
    f"{' '.join(SIZES)} normalfont bfseries mdseries itshape "
    "scshape slshape upshape rmfamily sffamily ttfamily selectfont boldmath hline sloppy nobreak allowbreak "
    "unskip ignorespaces leavevmode strut makeatletter makeatother global long expandafter "
    "onecolumn linenumbers qed qedhere pause titlepage endfoot endlastfoot FloatBarrier "
    "restoregeometry appendices endcomment makeglossaries balance DIFaddbegin DIFaddend DIFdelbegin DIFdelend "
    "oldstylenums smash llap rlap beamerbutton negthinspace textcompwordmark "
    "nobreakdash null goodbreak phantomsection frenchspacing raggedbottom flushbottom arraybackslash "
    "singlespacing onehalfspacing doublespacing IEEEpeerreviewmaketitle center ContinuedFloat / - @ !",
}
_ENVIRONMENTS = {
    ("", "<blockquote>", "</blockquote>"): "quote quotation verse",
    ("", "<@front><hr>", "<hr></@>"): "abstract",
    ("m", f"<{REFERENCES}><p>", f"</p></{REFERENCES}>"): "thebibliography",
    ("o", "<@float>", "</@>"): "figure figure* table table* sidewaystable sidewaysfigure algorithm algorithm* "
    "teaserfigure",
    ("mo", "<@float>", "</@>"): "deluxetable deluxetable*",
    ("omom", "<@float>", "</@>"): "wrapfigure wraptable",
    ("ooom", "<hr>", "<hr>"): "minipage subfigure subtable spacing adjustbox column",
    ("moo", "<hr>#2<hr>", "<hr>"): "multicols multicols*",
    ("", "<hr>", "<hr>"): "center flushleft flushright titlepage frontmatter keyword keywords IEEEkeywords appendix "
    "appendices acknowledgments acknowledgements ack acks landscape framed shaded samepage",
    ("o", "<hr>", "<hr>"): "columns acronym threeparttable tablenotes algorithmic overprint",
    ("m", "<hr>#1<hr>", "<hr>"): "block alertblock exampleblock letter",
    ("mm", "<hr>", "<hr>"): "adjustwidth",
    ("om", r"\@language{#2}", ""): "otherlanguage otherlanguage*",
    ("omm", "", ""): "CJK CJK*",
    ("", "", ""): "ruledtabular widetext subequations sloppypar onlyenv uncoverenv visibleenv actionenv",
}


def _tokens(template: str) -> list[str]:
    tokens = []
    for part in re.findall(r"<[^<>]*>|#\d|\\@?\w+|.", template):
        # What an argument sets, such as a colour, ends with it.
        tokens += ["\\begingroup", part, "\\endgroup"] if part[0] == "#" else [HTML + part if part[0] == "<" else part]
    return tokens


COMMANDS = {
    f"\\{name}": Macro(parameters, _tokens(shown))
    for (parameters, shown), names in _COMMANDS.items()
    for name in names.split(" ")
}
ENVIRONMENTS = {
    name: (Macro(parameters, _tokens(opening)), Macro("", _tokens(closing)))
    for (parameters, opening, closing), names in _ENVIRONMENTS.items()
    for name in names.split()
}
OF_AASTEX = {"\\replaced": Macro("mm", ["#2"]), "\\edit": Macro("mm", ["#2"]), "\\explain": Macro("m", [])}
"""Its marks of revisions. The package `changes` has the new text first."""
_ONLY_RESTYLED = r"\begin \end \par \item \captionof \maketitle \footnote \thanks \abstract \cite \ref \label \\"
_OPENS_A_BLOCK = re.compile(f"{HTML}<(?:h\\d|li|p|figcaption|@title|@author)>")
_BLOCKS = [name for name, macro in COMMANDS.items() if _OPENS_A_BLOCK.match("".join(macro.body))]
STRUCTURE = {*_BLOCKS, *_ONLY_RESTYLED.split()}
"""A file that redefines one of these changes only its looks."""
_CHANGES_READING = (
    r"\setacronymstyle \setabbreviationstyle "
    r"\setlist \catcode \everypar \newunicodechar \DeclareUnicodeCharacter \MakeOuterQuote \MakeAutoQuote"
)
CHANGES_READING = set(_CHANGES_READING.split())
"""We don't follow these, and they change what later text prints. So they get a warning even in the preamble."""

TABLES = re.compile(r"(tabular[*xy])|tabular|longtable|supertabular|tblr")
"""Those in the group take a width."""
NOTES = ("footnote", "footnotemark", "footnotetext", "tablefootnote", "sidenote", "endnote", "thanks")
LISTS = re.compile(
    r"(?:(enumerate|(?:compact|inpara)enum|questions|(?:sub)*parts)|itemize|description|compactitem|trivlist|list)\*?"
)
EXAM_ITEMS = ("question", "part", "subpart", "subsubpart")
"""Each is an item in the list that has its name, such as `parts`."""
QUOTATION = re.compile(r"(?!quote)(foreign|hyphen|hybrid)?(text|block|display)?(c)?quote")
"""Those of csquotes: with a language, inline or set off, and with a citation's key."""
FORMULAE = re.compile(r"(?:equation|displaymath|eqnarray|(?:fl|x)?align(?:at)?|gather|multline|dmath|IEEEeqnarray)\*?")
PICTURES = ("tikzpicture", "picture", "pspicture", "circuitikz")
PICTURE_WORDS = re.compile(r"label|pin|[xyz]label|title|legend entries|[xyz]ticklabels|symbolic [xyz] coords")
"""The options whose values a picture prints."""
OVERLAID = ("only", "uncover", "visible", "invisible", "onslide", "alt", "frame")
"""Beamer's commands whose argument is on some slides only."""
OVERLAID_ENVIRONMENTS = re.compile("frame|(?:only|uncover|visible|action)env|(?:alert|example)?block")
THEOREMS = ("proof", "theorem", "lemma", "corollary", "proposition", "definition", "remark", "example", "conjecture")
CITATION = re.compile(
    r"\\(?:[Cc]ite[a-zA-Z]*|(?i:paren|text|auto|foot|smart|super|new|online)cites?|(?:mask)?(?:short|full|mask)cite\w*)"
)
REFERENCE = re.compile(r"\\(?:[cCvV]|auto|eq|page|name|sub|foot)?ref")
INCLUSIONS = {
    **{f"\\{name}": "om" for name in ("input", "include", "subfile", "verbatiminput", "lstinputlisting", "includepdf")},
    **dict.fromkeys(["\\import", "\\subimport", "\\inputminted"], "omm"),
}
"""With their parameters, of which the last is the file."""
PUNCTUATION = {"~": " ", "--": "–", "---": "—", "``": "“", "''": "”", "`": "‘", "'": "’", "?`": "¿", "!`": "¡"}


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in text.split())


ACCENTS = dict(zip("`'^\"~=.", "\u0300\u0301\u0302\u0308\u0303\u0304\u0307", strict=True)) | _pairs(
    "u=\u0306 v=\u030c H=\u030b c=\u0327 d=\u0323 b=\u0331 r=\u030a k=\u0328 t=\u0361 h=\u0309 horn=\u031b "
    "textcommabelow=\u0326 textsubdot=\u0323 textsubbar=\u0331 textsubring=\u0325 textsubbridge=\u032a "
    "textsubarch=\u032f textsubtilde=\u0330 textsyllabic=\u0329 textpolhook=\u0328 texttoptiebar=\u0361 "
    "`*=\u0316 '*=\u0317 ^*=\u032d ~*=\u0330 \"*=\u0324 H*=\u030f r*=\u0325 v*=\u032c u*=\u032f .*=\u0323 t*=\u035c "
    "|[=\u032a |]=\u033a |(=\u031c |)=\u0339 |+=\u031f |'=\u031d |`=\u031e |<=\u0318 |>=\u0319 |x=\u033d |w=\u032b "
    "|c=\u0311 |m=\u033c"
)
ACCENTS["=*"] = ACCENTS["b"]
TIPA = _pairs(
    ":d=ɖ :l=ɭ :n=ɳ :r=ɽ :R=ɻ :s=ʂ :t=ʈ :z=ʐ !G=ʛ !b=ɓ !d=ɗ !g=ɠ !j=ʄ !o=ʘ ;E=ᴇ ;J=ᴊ ;A=ᴀ ;H=ʜ ;L=ʟ ;U=ᴜ ;B=ʙ ;G=ɢ "
    ";N=ɴ ;R=ʀ *k=ʞ *f=ɟ *t=ʇ *r=ɹ *w=ʍ *j=ɟ *n=ɲ *h=ħ *l=ɬ *z=ɮ"
)
"""What the package tipa makes of a command and the letter after it. The accents with such names are its own too."""
SYMBOLS = _pairs(
    "ss=ß o=ø O=Ø l=ł L=Ł aa=å AA=Å ae=æ AE=Æ oe=œ OE=Œ i=ı j=ȷ th=þ TH=Þ dh=ð dj=đ ng=ŋ "
    "DH=Ð DJ=Đ NG=Ŋ ohorn=ơ OHORN=Ơ uhorn=ư UHORN=Ư "
    "ldots=… dots=… textellipsis=… S=§ P=¶ dag=† ddag=‡ textdagger=† copyright=© textcopyright=© textregistered=® "
    "texttrademark=™ pounds=£ textsterling=£ euro=€ EUR=€ texteuro=€ textdollar=$ textdegree=° textpm=± texttimes=× "
    "textmu=µ textless=< textgreater=> textbar=| textbackslash=\\ slash=/ textasciitilde=~ textasciicircum=^ "
    "textasciigrave=` textunderscore=_ textbullet=• textendash=– textemdash=— textquotesingle=' textquotedbl=\" "
    "textquoteleft=‘ textquoteright=’ textquotedblleft=“ textquotedblright=” glqq=„ grqq=“ guillemotleft=« "
    "guillemotright=» checkmark=✓ TeX=TeX LaTeX=LaTeX LaTeXe=LaTeX2e BibTeX=BibTeX eg=e.g. ie=i.e. "
    "textcelsius=°C textperthousand=‰ textonehalf=½ textonequarter=¼ textminus=− textsection=§ textyen=¥ "
    "textbraceleft={ textbraceright=} textperiodcentered=· textasteriskcentered=* guillemetleft=« guillemetright=» "
    "textrightarrow=→ textleftarrow=← textdaggerdbl=‡ textcent=¢ textnumero=№ "
    "textlangle=⟨ textrangle=⟩ textlbrackdbl=⟦ textrbrackdbl=⟧ guilsinglleft=‹ guilsinglright=› quotedblbase=„ "
    "quotesinglbase=‚ textuparrow=↑ textdownarrow=↓ textparagraph=¶ textdiv=÷ textthreequarters=¾ textbardbl=‖ "
    'glq=‚ grq=‘ flqq=« frqq=» flq=‹ frq=› dq=" degres=° '
    "degr=° arcmin=′ arcsec=″ fdg=.° farcm=.′ farcs=.″ micron=µm sun=⊙ "
    "textexclamdown=¡ textquestiondown=¿ textordfeminine=ª textordmasculine=º lq=‘ rq=’"
)
PREFIXES = _pairs("femto=f pico=p nano=n micro=µ milli=m centi=c deci=d hecto=h kilo=k mega=M giga=G tera=T")
UNITS = _pairs(
    "day=d dalton=Da arcminute=′ arcsecond=″ ohm=Ω farad=F tesla=T coulomb=C siemens=S becquerel=Bq gray=Gy sievert=Sv "
    "electronvolt=eV decibel=dB radian=rad tonne=t hectare=ha angstrom=Å bit=bit lumen=lm lux=lx candela=cd "
    "metre=m meter=m gram=g kilogram=kg second=s minute=min "
    "hour=h litre=L liter=L mole=mol kelvin=K celsius=°C degreeCelsius=°C degree=° hertz=Hz watt=W volt=V "
    "ampere=A joule=J newton=N pascal=Pa byte=B percent=% per=/ squared=^2 cubed=^3"
)
SYMBOLS |= PREFIXES | UNITS
# HTML has the same names for these.
_ENTITIES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega times div pm mp sim simeq approx le leq ge geq ne ll gg "
    "rightarrow leftarrow leftrightarrow Rightarrow uparrow downarrow dagger ddagger bullet ast square ell prime "
    "langle rangle emptyset"
)
SIGNS = {name: unescape(f"&{name};") for name in _ENTITIES.split()} | {"!": ""}
SIGNS |= dict.fromkeys([",", ";", ":", " ", "quad", "qquad"], " ")
SIGNS |= _pairs("varepsilon=ε varphi=φ neq=≠ to=→ cdot=· infty=∞ ldots=… dots=… checkmark=✓ boxtimes=⊠ %=% $=$ #=# &=&")
"""The commands of mathematics that authors also use to get a character into their prose."""
GERMAN = _pairs("a=ä o=ö u=ü A=Ä O=Ö U=Ü e=ë i=ï s=ß z=ß S=SS `=„ '=“ <=« >=» -= |= \"= ~=-") | {"=": "-"}
"""What babel makes of the character after a `"`."""
DINGBATS = {
    **{str(code): chr(0x2700 + code - 32) for code in range(33, 127)},
    **{str(code): chr(0x2700 + code - 64) for code in range(182, 255)},
    **{str(code): chr(ord("①") + code - 172) for code in range(172, 182)},
    **_pairs("37=☎ 42=☛ 43=☞ 72=★ 108=● 110=■ 115=▲ 116=▼ 117=◆ 213=→"),
}
