"""Where a reader could only guess, it gives the right text and no warning, or a warning that names the construct."""

import gzip
import io
import zlib
from itertools import count

import openpyxl
import pytest

import rsttools
from rsttools.core.errors import DataError
from tests.documents.samples import docx, epub, field, odt, paragraph, run
from tests.support import read_items, read_one


def book(css, body):
    return epub(body, **{"book/s.css": css})


def tex(preamble, body):
    return f"{preamble}\n\\begin{{document}}{body}\\end{{document}}"


def numbered(options, items=r"\item x\item y"):
    return rf"\begin{{enumerate}}{options}{items}\end{{enumerate}}"


def word_list(style):
    level = f'<w:lvl w:ilvl="0"><w:numFmt w:val="{style}"/><w:lvlText w:val="%1:"/></w:lvl>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{level}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    return docx(paragraph(run("x"), properties='<w:numPr><w:numId w:val="1"/></w:numPr>') * 2, numbering=numbering)


def drawn(code):
    return docx(paragraph(run("a"), field(code, "").replace('"separate"', '""')))


def mark(id, kind="footnote", own=""):
    return f'<w:r><w:{kind}Reference w:id="{id}" w:customMarkFollows="{len(own)}"/><w:t>{own}</w:t></w:r>'


def note(id, text, kind="footnote"):
    return f'<w:{kind} w:id="{id}">{paragraph(run(text))}</w:{kind}>'


def twins(plain, html):
    parts = f"--B\n\n{plain}\n--B\nContent-Type: text/html\n\n{html}\n--B--"
    return f"Content-Type: multipart/alternative; boundary=B\n\n{parts}"


def related(*parts, start=""):
    body = "".join(f"--B\n{part}\n" for part in parts)
    return f'Content-Type: multipart/related; boundary=B; start="{start}"\n\n{body}--B--'


CONTENTS = '<w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/></w:docPartObj></w:sdtPr>'
HIDING_COLUMN = r"\newcolumntype{H}{>{\setbox0=\hbox\bgroup}c<{\egroup}@{}}"
LATEX = [
    (r"|a| \MakeShortVerb{\|}|n % 2| b |\c{| \DeleteShortVerb{\|}|d|", r"|a| n % 2 b \c{ |d|"),
    ("% \\MakeShortVerb{\\+}\n\\lstMakeShortInline[a=b]!+a+ !%! \\DefineShortVerb{\\|}|$| b", "+a+ % $ b"),
    (r"\newcommand{\code}{\lstinline[a=b]}\let\v\verb \code|a % b| \code{c % d} \v+%+ \Verb|%| e", "a % b c % d % % e"),
    (r"\textquote[Lee 1][.]{a} \textquote{b} \foreignquote{german}{c}", "“a” (Lee 1). “b” “c”"),
    (r"\textcquote[5]{lee}[!]{a} \blockquote[Lee]{b} \blockquote{c\par d}e", "“a” [lee, 5]! “b” (Lee)¶c¶d¶e"),
    (r"a\begin{displayquote}[Lee][.]b\end{displayquote}c", "a¶b (Lee).¶c"),
    (
        r"\begin{questions}\question[1] a\begin{parts}\part[5] Name \part b\end{parts}\end{questions}",
        "1. (1 point) a¶(a) (5 points) Name¶(b) b",
    ),
    (r"\part[5] Name one.", "[5] Name one."),
    (r"\begin{align}a\intertext{so we get}b\end{align}", "a¶so we get¶b"),
    (r"\def\RN#1{\uppercase\expandafter{\romannumeral#1}}War \RN{2} \romannumeral 14, \EUR{5}", "War II xiv, €5"),
    (r"\def\q{Q:}\def\r{\textbf{\q}}\begin{itemize}[label=\r]\item a\end{itemize}", "Q: a"),
    (r"\def\q{$\star$}\begin{list}{\q}{}\item a\end{list}\begin{itemize}[label=\ding{51}]\item b\end{itemize}", "a¶b"),
    (r"a\hspace{1em}b\hspace*{\fill}c\hspace{-1pt}d\hspace{0pt}e\kern.1em f\hskip2mm\relax g\vfill h", "a b cdef g¶h"),
    (r"\parbox{3cm}{a}\parbox{3cm}{b}\makebox[2cm][l]{c}\makebox{d}e\rule{4cm}{1pt}f\rule{0pt}{1ex}g", "a b c de___fg"),
    (
        r"a\linebreak[4]b\linebreak[0]c\dotfill d\phantom{0}e 1\penalty0 (2) \tolerance 900 \hfuzz 2pt",
        "a bc ___ d e 1(2)",
    ),
    ("a\\\\ [2mm] b\\\\\n[-.5\\baselineskip] c\\\\ [1] d", "a b c [1] d"),
    (r"\begin{tabular}{cc}a&b\\ [0.5ex] \cmidrule(l{2pt}){1-2}c&d\\ [1ex]\end{tabular}", "a | b\nc | d"),
    (r"\begin{tabbing}Wide \= gap \kill a\=b\\ c\>d\end{tabbing}", "a b¶c d"),
    (HIDING_COLUMN + r"\begin{tabular}{lHr}a & NO {N&O} & 5\\ b&NO&7\end{tabular}", "a | 5\nb | 7"),
    (HIDING_COLUMN + r"\begin{tabular}{Hl*{2}{H}}NO&a&NO&NO\\\hline NO&b&NO&NO\end{tabular}c", "a\nb¶c"),
    (r"\begin{tabular}{>{\begin{lrbox}{\b}}l<{\end{lrbox}\usebox{\b}}l}a&b\end{tabular}", "a | b"),
    (
        r"\newcolumntype{L}[1]{>{\let\newline\\\hsize=#1\hsize}p{#1}}\newcolumntype{T}{r@{ to }l}"
        r"\begin{tabular}{L{2}T}a&1&2\end{tabular}",
        "a | 1 to 2",
    ),
    (r"\begin{longtable}{l}a\\\endhead more\\\endfoot sum\\\endlastfoot b\\c\end{longtable}", "a\nb\nc\nsum"),
    (r"\begin{list}{\textbf{Rule:}}{}\item a\item[Or] b\end{list}", "Rule: a¶Or b"),
    (r"\begin{list}{$\bullet$}{}\item a\end{list}\begin{itemize}[label=Q:]\item b\end{itemize}", "a¶Q: b"),
    (r"\begin{list}{R\arabic{n}.}{\usecounter{n}}\item a\item b\end{list}", "R1. a¶R2. b"),
    (r"a \begin{large}b\end{large} \begin{itshape}c\end{itshape}.", "a b c."),
    (r"5~$\mu$m, 37$^{\circ}$C, $\Lambda$CDM, a$\times$b, $1{,}000\%$", "5 μm, 37°C, ΛCDM, a×b, 1,000%"),
    (r"$n\times$\emph{m}, $n\times$ m, $\alpha_1$, $1\over2$", r"n\times{}m, n\times m, \alpha_1, 1\over2"),
    (r"""?`a? \symbol{65}\char"42 \char'103 \char`\_""", "¿a? ABC_"),
    (r"\DeclareSIUnit\molar{M}\SI{3}{\micro\molar}, \qty{4}{\uL\per\kg}, \unit[5]{g}", "3 µM, 4 µL/kg, 5 g"),
    (r"\si{\metre\second}, \si{\newton\milli\metre\squared}, \si{\metre\tothe{4}}", "m s, N mm^2, m^4"),
    (r"\setbeamertemplate{a}[circle]\setbeamertemplate{b}{c}\tableofcontents[d]e\column{.5\textwidth}f", "e¶f"),
    (
        r"\DefineVerbatimEnvironment{H}{Verbatim}{commandchars=\\\{\}}\newcommand{\T}[1]{\textcolor[rgb]{0,0,1}{#1}}"
        "\\begin{H}[]\n\\T{if} a\\_b:\n  \\T{'\\{$1 -- 5%\\textbackslash{}n'}\n\\end{H}",
        "if a_b:\n  '{$1 -- 5%\\n'",
    ),
    (r"\begin{alltt}a \textbf{b}\end{alltt}\begin{verbatim}\textbf{c}\end{verbatim}", r"a b¶\textbf{c}"),
    (r"\begin{Verbatim}[commandchars=+()]+emph(a) \b{}\end{Verbatim}", r"a \b{}"),
    (r"\begin{frame}<2>[t,fragile]{T}\begin{columns}[T]a\end{columns}\newgeometry{left=1cm}\end{frame}", "T¶a"),
    (r"\affiliation[a]{organization={Lab, Inc.},city=Ulm,state={}}", "Lab, Inc., Ulm"),
    (r"\ding{51} 1\nicefrac{1}{2} (\sfrac{3}{4}) \numrange{1}{5} \ang{4;5}", "✓ 1 1/2 (3/4) 1–5 4°5′"),
    (r"\textmu g, \SI{2}{\kilo\ohm} in \SI{4}{\cubic\centi\metre} of \LaTeX is", "µg, 2 kΩ in 4 cm^3 of LaTeX is"),
    (r"\DeclareAcronym{a}{short=ML,long=my lab}\ac{a}, \acp{a}, \Acl{a}", "my lab (ML), MLs, My lab"),
    (r"\newacronym{a}{ML}{my lab}\acrlong{a}, \Glspl{a}, \gls{a}", "my lab, My labs (MLs), ML"),
    (r"\newglossaryentry{m}{name=mouse,plural={mice}}\Gls{m}, \glspl{m}", "Mouse, mice"),
    (numbered(r"[label=(\alph*)]") + numbered("[resume*]"), "(a) x¶(b) y¶(c) x¶(d) y"),
    (numbered("[i)]") + numbered("[start=4,nosep]"), "i) x¶ii) y¶4. x¶5. y"),
    (numbered(r"\setcounter{enumi}{4}", r"\item[*] w\item x" + numbered("")), "* w¶5. x¶(a) x¶(b) y"),
    (r"\renewcommand{\labelenumi}{\Roman{enumi}:}" + numbered(""), "I: x¶II: y"),
    (numbered(r"\def\labelenumi{(\alph{enumi})}") + numbered(""), "(a) x¶(b) y¶1. x¶2. y"),
    (numbered(r"\renewcommand{\theenumi}{\Roman{enumi}}", r"\item x\item is \theenumi"), "I. x¶II. is II"),
    (numbered("", r"\item w" + numbered(r"\def\labelenumii{\theenumi.\roman{enumii}}")), "1. w¶1.i x¶1.ii y"),
    (numbered(r"[label=\Alph*.]", r"\item w" + numbered(r"[label*=\arabic*]")), "A. w¶A.1 x¶A.2 y"),
    (r"\NewEnviron{s}{}\NewEnviron{t}[1]{#1 \BODY!}\begin{s}no\end{s}\begin{t}{a}b\end{t}", "a b!"),
    (r"\newenvironment{s}{\comment}{\endcomment}a\begin{s}no\end{s}\endinput no", "a"),
    (r"\newtoggle{a}\toggletrue{a}\newbool{b}\iftoggle{a}{y}{n}\ifbool{b}{n}{e}\notbool{b}{s}{n}", "yes"),
    (r"\setboolean{a}{false}\ifthenelse{\boolean{a}}{n}{o}\ifthenelse{\equal{a}{a}}{k}{n}", "ok"),
    (r"\NewDocumentCommand{\x}{om}{\IfNoValueTF{#1}{#2}{#1}}\x{a}\x[b]{c}", "ab"),
    (tex(r"\signature{Ann}\name{J}{Doe}", r"\closing{Yours,}"), "J Doe¶Yours,¶Ann"),
    (tex(r"\usepackage[ngerman]{babel}", '"Ubung f"ur "`alle"\' gro"s'), "Übung für „alle“ groß"),
    (tex(r"\usepackage[ngerman,english]{babel}", '"a"'), '"a"'),
    (r"\ref{t} \ref{c} \ref{f}\captionof{table}{T}\label{t}\appendix\section{C}\label{c}", "1 A [f]¶T¶C"),
    (r"\renewcommand{\thesection}{S\arabic{section}}\section{A}\label{a}\ref{a}", "A¶[a]"),
    (tex(r"\documentclass{IEEEtran}", r"\section{A}\label{a}\ref{a}"), "A¶[a]"),
    (r"\begin{longtable}{l}H\\\endfirsthead H\\\endhead Note\\\endfoot a\end{longtable}", "H\na\nNote"),
    *(
        (rf"\begin{{longtable}}{{l}}{rows}\end{{longtable}}".replace("@", cell), "H\na\nH")
        for cell in (r"\begin{minipage}{2cm}H\end{minipage}\\", r"{H}\\")
        for rows in (
            r"@\endfirsthead @\endhead @\endfoot @\endlastfoot a",
            r"@\endfirsthead @\endlastfoot @\endfoot @\endhead a",
            r"@\endhead @\endfoot\endlastfoot a\\@",
        )
    ),
    (r"\begin{longtable}{l}H\\\endfirsthead\begin{tabular}{c}H\\I\end{tabular}\\\endhead a\end{longtable}", "H\na"),
    (r"\begin{figure}\subfloat[S][A]{}\subfloat[][B]{}\subtable[C]{}\subfigure[S][]{D}\end{figure}", "A¶B¶C¶D"),
    (r"\begin{figure}\subcaptionbox[S]{A}[2cm][c]{B}\end{figure}", "A¶B"),
    (r"\begin{tabular}{lll}\multicolumn{2}{c}{A}&B\\a&b&c\end{tabular}", "A |  | B\na | b | c"),
    (r"\def\w{o}{\def\w{i}\w}\w\begin{em}\renewcommand\w{e}\w\end{em}\w\begingroup\let\w\relax\endgroup\w", "ioeoo"),
    (r"\def\w{o}{\def\w{l}{\gdef\w{g}}}\w{\global\def\w{h}}\w{\def\w{i}}\w", "ghh"),
    (tex(r"\def\w{o}\AtBeginDocument{\def\w{n}}\newif\ifa", r"{\atrue}\ifa no\fi\w"), "n"),
    (r"\def\x#1.{(#1)}\def\y(#1,#2){#2#1}\x ab. \y(c,d)", "(ab) dc"),
    (
        r"\begin{tabular}{@{}*{2}{r@{.}l}@{\hspace{1em}}p{2cm}@{ to }l}\multicolumn{2}{c}{A}&1&2\\3 & 14&5&6&a&b"
        r"\end{tabular}",
        "A | 1.2\n3.14 | 5.6 | a to b",
    ),
    (r"a\footnote[7]{x}\marginpar{m} b\footnotemark\footnotetext{y}\thanks{z}", "a[7] b[1][*]¶7. x¶m¶1. y¶* z"),
    (r"\author{A\thanks{x} B\footnotemark[1]}", "A[*] B[*]¶* x"),
    (r"\only<1>{One}\only<2>{Two}.", "One Two."),
    (r"\closing{Yours,}\ps I will write.\abstract We show it.", "Yours,¶I will write.¶We show it."),
    (r"\begin{frame}<0>{T}no\end{frame}\begin{frame}<presentation:0>[t]no\end{frame}\frame<0>{no}a", "a"),
    (r"\only<0| handout:1>{no}\invisible{no}\invisible<2>{a} \alt<0>{no}{b} \uncover<handout:0>{c}", "a b c"),
    (
        tex(
            r"\documentclass[handout]{beamer}", r"\only<handout:0>{no}\only<0>{a}\note[item]{no} \alert<2|handout:0>{b}"
        ),
        "a b",
    ),
    (tex(r"\documentclass{beamer}", r"\setbeameroption{show notes}a\note{b}"), "a¶b"),
    (numbered("", r"\item<0> no" + numbered("") + r"\item<2-> a") + r"\begin{block}<0>{T}no\end{block}", "1. a"),
    (r"\begin{tabular}{ll}\only<2>{a&b\\}\visible<3>{c&d\\}\end{tabular}", "a | b\nc | d"),
    (r"\NewDocumentCommand\x{s O{dear} +m O{\emph{too}}}{#2 #3 #4}\x{Ann}, \x*[o]{Bo}[k]", "dear Ann too, o Bo k"),
    (r"\NewDocumentCommand\x{t+ D(){p} O{#4} m}{\IfBooleanT{#1}{!}#2#3#4}\x{a} \x+(q)[b]{c}", "paa !qbc"),
    (r"a\comment[id=R]{no} \highlight[comment=no]{b}\chdeleted{no}", "a b"),
    (
        r"\begin{tikzpicture}\node[label=above:A b,label={[red]90:C, d},pin=E,fill=red]{F};\end{tikzpicture}",
        "A b C, d E F",
    ),
    (
        r'\begin{tikzpicture}\begin{axis}[xlabel={Time: s}]\draw (a) to["G"] (b);\end{axis}\end{tikzpicture}',
        "Time: s G",
    ),
    (r"[\ion{O}{3}] \ion{H}{ii} a\footnote{x} b\footnotemark[\value{footnote}]", "[O III] H ii a[1] b[1]¶1. x"),
    (r"It \unknown{does not} work.", "It does not work."),
]
BOOKS = [
    ("pre{padding:1em} div{display:table-cell}", "<div><b>On</b>ce</div><pre>a</pre>", "Once¶a"),
    ("i{display:none} @container (width>1em){i{display:inline}}", "<i>a</i><b>b</b>", "ab"),
    ("@media (hover:none){b{display:none}} @supports not (display:grid){i{display:none}}", "<i>a</i><b>b</b>", "ab"),
    (":not(:defined){visibility:hidden} @starting-style{p{opacity:0}}", "<p>a</p>", "a"),
    ("i{opacity:0;animation:f 1s} b{opacity:0} p:hover b{opacity:1}", "<p><i>a</i><b>b</b></p>", "ab"),
    ("i{display:inline!important} #c{display:none}", '<i id="c">a</i>', "a"),
    (".b{margin:0 4px} i{margin:0}", '(<i class="b">Go</i><i class="b">C</i>), x', "(Go C), x"),
    ("i{display:inline-block} code{padding:4px}", "<i>a</i><i>b</i> <code>set</code>s", "ab sets"),
    ("i{display:table-cell} b{display:grid}", "<i>1</i><i>2</i><b>3</b><b>4</b>", "1 2¶3¶4"),
    ("i{float:right} b{display:inline-block;width:6em}", "<i>2019</i>Cook <b>Room 12</b>500", "2019 Cook Room 12 500"),
    ("i{padding-inline-end:1em} b{position:absolute}", "1<i>2</i>3<b>4</b>", "12 3 4"),
    ("i{position:relative;top:-4.0pt} div div{display:inline}", "<div>10<i>6</i> <div>m</div> up</div>", "10^6 m up"),
    (
        "@media (min-width:600px){p{display:block!important;max-height:none!important}}",
        '<p style="display:none;max-height:0;overflow:hidden">a</p>',
        "a",
    ),
    ("", '<p style="display:none;display:block">a</p><p hidden="" style="display:block">b</p>', "a¶b"),
    ("", '<p style="opacity:0;animation:f 1s">a</p><p style="display:none!important;display:block">no</p>', "a"),
    ("", '<p style="font-size:0"><b style="font-size:9pt">a</b></p><p style="opacity:0"><b>no</b></p>', "a"),
    ("b::before,b::-moz-x{display:none} u{display:none} p:hover u{display:inline}", "<p><b>a</b><u>b</u></p>", "ab"),
    ("i{display:none; @media (min-width:9em){display:inline}} @media print{b{display:none}}", "<i>a</i><b>b</b>", "ab"),
    ("b{display:none}", '<b style="display:inline">a</b>', "a"),
    ("span,br{display:block} .d{float:left}", '<span>a<br/>b</span><p><span class="d">O</span>nce</p>', "a b¶Once"),
    (".s{vertical-align:super}", '10<span class="s">6</span> in 1990<a class="s" href="#n">2</a>', "10^6 in 1990[2]"),
    (".footnote{display:none} ol{list-style:lower-roman}", '<ol class="footnote"><li>a</li></ol>', "i. a"),
    ("p span{display:block}", "<p><span>Red,</span><br/><span>blue</span><span>too</span></p>", "Red, blue too"),
    ("", '<img alt="O"/>nce I ate <img alt="🍕"/> here', "Once I ate 🍕 here"),
]
OTHERS = [
    ("rst", ".. figure:: a.png\n   :width: 50%\n   The *valve*.\n\n   Its legend.", "The valve.¶Its legend."),
    (
        "rst",
        ".. figure:: a.png\n   Pump\n\n.. image:: a.png\n   A pump.\n\n.. contents::\n   See it.",
        "Pump¶A pump.¶See it.",
    ),
    ("rst", ".. image:: http://a/\n   b.png\n   :alt: c\n      d\n\n.. index::\n   bees, wasps\n\ne", "e"),
    ("rst", ".. note::\n   :class: big\n   Mind it.\n\n.. module:: a\n   Its use.", "Note¶Mind it.¶Its use."),
    ("rst", ".. module:: a\n\n.. class:: deque\n\nb", "deque¶b"),
    ("html", '<span class="math inline">10<sup>−3</sup><i>abc</i><sup>2</sup>x<sub>1</sub>2</span>', "10^−3abc^2x_1 2"),
    ("html", '<span class="math display">e<sup>x<sup>2</sup></sup>f<sup>′</sup></span>', "e^(x^2)f′"),
    ("html", "<table><thead><tr><th>a<tfoot>\n<tr><td>c<tbody>\n<tr><td>b</table>", "a\nb\nc"),
    ("html", '<p style="color:transparent;background:red;-webkit-background-clip:text"><b>a</b>', "a"),
    ("html", "<style>p{background-clip:text} b{color:transparent}</style><p><b>a</b>", "a"),
    ("html", "<style>p{color:#0000;text-shadow:0 0 1px red} b::after{color:transparent}</style><b>a</b><p>b", "a¶b"),
    ("html", '<p style="color:transparent"><b style="color:rgb(9,9,0)">a</b> <a href="x">b</a>', "a b"),
    ("rst", ".. class:: Hive(size, *a)\n\n   a\n\n.. class:: Frame\n   :noindex:", "Hive(size, *a)¶a¶Frame"),
    ("markdown", "```{py:class} Hive(*a, b*)\nA *home*.\n```\n```{class} Frame\n```", "Hive(*a, b*)¶A home.¶Frame"),
    ("rst", ".. class:: wide\n\na\n\n.. class:: pull-left big\n\n   b", "a¶b"),
    ("markdown", "{% raw %}\n[a]({% link b.md %}) `{% c %}`\n{% endraw %}", "a {% c %}"),
    ("eml", related("\nSee it.", "Content-Type: text/html\n\n<p>Sales rose."), "See it.¶Sales rose."),
    ("eml", related("\nSales rose.", "Content-Type: text/html\n\n<p>Sales rose."), "Sales rose."),
    ("eml", related("\nTwo.", "Content-Type: image/png\n\nx", "Content-ID: <r>\n\nOne.", start="<r>"), "One.¶Two."),
    (
        "docx",
        docx(f"<w:sdt>{CONTENTS}<w:sdtContent>{paragraph(run('No'))}{paragraph(run('a'))}</w:sdtContent></w:sdt>"),
        "a",
    ),
    ("html", "log<sub>2</sub>8, 10<sup>2</sup><i>5</i>, H<sub>2</sub>O", "log2 8, 10^2 5, H2O"),
    ("latex", r"log\textsubscript{2}8", "log2 8"),
    ("markdown", "{pep}`517`, {rfc}`2822#a`, {pep}`this <8>`", "PEP 517, RFC 2822, this"),
    ("html", '<p>See <a href="x>this</a>.<p>And <a href="y" title="a>b<i>">that</a>.', "See this.¶And that."),
    ("html", "<svg><switch><foreignObject><p>a</p><p>b</p></foreignObject><text>a b</text></switch></svg>", "a b"),
    ("html", '<h1>Blog</h1><div hidden id="S:0"><p>It came late.</div>', "Blog¶It came late."),
    ("rst", r"5 :math:`\mu`\ m or :math:`\mu` m", r"5 \mu{}m or \mu m"),
    ("html", r'<p>5 <span class="math">\(\mu\)</span>m at 37<sup>∘</sup>C', r"5 \mu{}m at 37°C"),
    (
        "html",
        "<table><tr><td>Sync<td><img alt=No><td><a><img alt=Yes></a><td><img alt=x>5</table>",
        "Sync | No | Yes | 5",
    ),
    ("html", "<h3><button aria-expanded=false>Why?</button> +</h3><div hidden>So.</div>", "Why? +¶So."),
    ("html", "<div> <b><a onclick=f()>Why?</a></b></div><p hidden>So.</p>", "Why?¶So."),
    ("html", "<p>Ask <a onclick=f()>us</a>.</p><p hidden>Sent</p>", "Ask us."),
    ("markdown", "![A *red* kiln](k.png)", "A red kiln"),
    ("html", "a 1<sup>1</sup>⁄<sub>2</sub>", "a 1 1⁄2"),
    ("html", '<div style="display:flex"><b>Price</b><b>5</b></div>', "Price 5"),
    (
        "html",
        "<main>a</main><article><p>See <a href=x>the long linked report</a>.</article>",
        "a¶See the long linked report.",
    ),
    ("html", "<table><tr><th rowspan=2>A<th>B<tr><td>c<tr><td>d<td>e</table>", "A | B\n| c\nd | e"),
    ("markdown", "a {--no--}{++b++}{>>no<<} `{--c--}`", "a b {--c--}"),
    (
        "markdown",
        "Use <s> as BOS, </s> as EOS, a <div> or <hr>. So <s>no </s> it",
        "Use <s> as BOS, </s> as EOS, a <div> or <hr>. So it",
    ),
    ("markdown", "a^[Is *Lee*.] b[^n] ^[a-z]\n\n[^n]: c", "a[1] b[2] ^[a-z]¶2. c¶1. Is Lee."),
    ("markdown", "[[A b]], [[c|d]], x[[e]] `[[f]] %% g %%`", "A b, d, x[[e]] [[f]] %% g %%"),
    ("markdown", "> [!Important]\n> a\n\n::: {.callout-tip}\nb\n:::\n\n:::info Own\nc\n:::", "Important¶a¶Tip¶b¶Own¶c"),
    ("rst", ":guilabel:`&Cut && go`\n\n.. ifconfig:: False\n\n   no", "Cut & go"),
    ("eml", "To: a\n\n> b\n\n>50% left\n\n>>> f(1)", "b¶>50% left¶>>> f(1)"),
    ("eml", "Content-Type: text/enriched\n\n<color><param>red</param>a</color>\n<<b", "a <b"),
    ("eml", twins("on 3 4 May", "on <s>3</s> 4 May"), "on 4 May"),
    ("eml", twins("Teaser. Hi", '<div style="display: none">Teaser.</div>Hi'), "Hi"),
    ("eml", twins("See *it*[1] <http://a.b>\n[image: A. B] now.", "See <a href=b>it</a> now."), "See it now."),
    ("rst", ".. glossary::\n\n   hive : H\n   skep\n      A home : for bees.\n", "hive, skep¶A home : for bees."),
    ("html", "<table><tr><th>Jar<th>Full<tr><td>A<td><i class=tick title=Yes></i></table>", "Jar | Full\nA | Yes"),
    ("eml", twins("Ann\n[cid:logo.png@01]", "Ann<img src=cid:logo.png@01>"), "Ann"),
    ("eml", twins("Ask a@b.c<mailto:a@b.c>", "Ask <a href=mailto:a@b.c>a@b.c</a>"), "Ask a@b.c"),
    ("eml", twins("p { color: red }\nIt is sent.", "<style>p { color: red }</style>It is sent."), "It is sent."),
    ("eml", twins("> See http://a.b\n\nNo.", "&gt; See http://a.b<p>No."), "See http://a.b¶No."),
    ("eml", twins("Bo is in. Al is not.", "Bo is in. Al is not. Bo is not."), "Bo is in. Al is not. Bo is not."),
    ("eml", '13  \nTo: a\n\nHello.\n<?xml version="1.0"?>\n<plist></plist>', "Hello."),
    ("mbox", "From a 10:00\nX-IMAP: 1 2\n\nno\n\nFrom a 10:00\nTo: a\n\nHello.", "Hello."),
    ("html", "<table><tr><td>Dear Bo,<td>&nbsp;<tr><td>It is sent<tr><td>Al</table>", "Dear Bo,¶It is sent¶Al"),
    ("html", "<table><tr><td>Your order is on its way.<tr><td>Tea<td>5</table>", "Your order is on its way.¶Tea¶5"),
    ("html", "<table><tr><td>Acme<td>It is sent. Thank you.</table>", "Acme¶It is sent. Thank you."),
    ("html", "<table><tr><td>Prices of the year<tr><td>Tea<td>5</table>", "Prices of the year\nTea | 5"),
    ("html", "<table role=presentation><tr><td><img alt=Logo><td>Hello</table>", "Hello"),
    ("markdown", "#\u202fA\n\u00a0\nb\n\u00a0\n> c\n> \u00a0\n> d", "A¶b¶c¶d"),
    ("markdown", "cp <source> <input>", "cp <source> <input>"),
    ("markdown", "[Ann]: Hi!\n[b]: b.html\n[c]: page\n\nSee [c].", "[Ann]: Hi!¶See c."),
    ("markdown", "import T from '@a/T';\n\na {/* no */}\n\n::: {.content-hidden}\nno\n:::", "a"),
    ("markdown", "a ![🍕](a.png)", "a 🍕"),
    ("latex", tex(r"\def\labelitemi{Tip:}", r"\begin{itemize}\item a\begin{itemize}\item b\end{itemize}"), "Tip: a¶b"),
    ("latex", r"\begin{itemize}\item a\def\labelitemi{Or}\item b\def\labelitemi{--}\item c\end{itemize}", "a¶Or b¶c"),
    ("latex", tex(r"\catcode`\@=11 \setlist[itemize]{label=--}", "a"), "a"),
    ("html", '<p style="font-size:90px">a <i style="font-size:.1em">b</i>', "a b"),
    ("html", '<p style="font-size:9vw">a <i style="font-size:.1em">b</i>', "a b"),
    ("rst", ".. role:: del\n\na :del:`no` :strike:`no`\n\n.. only:: html\n\n   b\n\n.. only:: not html\n\n   b", "a¶b"),
    ("docx", word_list("ordinalText"), "First: x¶Second: x"),
    ("docx", word_list("russianLower"), "а: x¶б: x"),
    ("docx", word_list("chineseCounting"), "一: x¶二: x"),
    ("docx", drawn(r"EQ \f(1,2)"), "a 1/2"),
    ("docx", drawn(r'SYMBOL 177 \f "Symbol"'), "a ±"),
    ("docx", drawn('XE "no"'), "a"),
    ("docx", docx(paragraph("<w:r><w:t>10</w:t></w:r>", run("6", '<w:position w:val="6"/>'))), "10^6"),
    (
        "docx",
        docx(
            paragraph(mark(1, own="*"), mark(1, "endnote"), mark(2)),
            footnotes=note(1, "* a") + note(2, "c"),
            endnotes=note(1, "b", "endnote"),
        ),
        "*[i][1]¶* a¶i. b¶1. c",
    ),
    (
        "odt",
        odt(
            '<table:table><table:table-row><table:table-cell table:number-columns-repeated="2"><text:p>a</text:p>'
            "</table:table-cell></table:table-row></table:table>"
        ),
        "a | a",
    ),
    ("markdown", "---\n\n# May\n\nPresent: Ann\n\n---\n\nb", "May¶Present: Ann¶b"),
    ("markdown", "---\n\npresent: Ann\n\n## May\n\n---\n\nb", "present: Ann¶May¶b"),
    ("markdown", "---\n# A comment\ntitle: a\n---\nb", "b"),
    ("eml", "To: a\n\n> b\n\n>= 5 is ok", "b¶>= 5 is ok"),
    ("csv", 'id,text\n1,"Hi\nThanks, Ann"', "Hi\nThanks, Ann"),
]


@pytest.mark.parametrize(
    "format, content, text",
    [*(("latex", *case) for case in LATEX), *(("epub", book(css, body), text) for css, body, text in BOOKS), *OTHERS],
    ids=count(),
)
def test_what_is_known_is_right_and_quiet(format, content, text, caplog):
    assert (read_one(content, format).text.replace("\n\n", "¶"), caplog.messages) == (text, [])


@pytest.mark.parametrize(
    "format, content, warning",
    [
        ("markdown", "---\nIntro: here\n\nMore words.\n---\nBody.", "left out: “Intro: here More words.”"),
        ("latex", r"R\symbol{'241}czka", r"there: \char"),
        ("latex", r"\a{12} \frob{a}{b} \gls{x} \begin{box}c\end{box}", r"\a, \frob, \gls, \begin{box}"),
        ("latex", r"\ifx\a\b c\fi \ifthenelse{\isodd{1}}{a}{b}", r"\ifx, \ifthenelse"),
        ("latex", tex(r"\usetool{x}\setlist{label=\alph*}", "a"), r"there: \setlist"),
        ("latex", r"\begin{tabular}{r@{\%}}5\end{tabular}", r"{\%} among a table's columns"),
        ("latex", r"\def\labelenumi{\@Alph\c@enumi} \roman{page}", r"\labelenumi, \roman"),
        ("latex", r"\NewDocumentCommand\x{e{^} m}{#2}\x{a}", r"there: \x"),
        ("eml", twins("It is on. It is not off.", "It is not on. It is not off."), "also says: “It is on.”"),
        ("eml", twins("a", "a").removesuffix("--B--"), "cut off, since its last part has no end"),
        ("mbox", "\n\nFrom a 10:00\nContent-Transfer-Encoding: base64\n\nSGVsbG\n", ":3: this message seems to be cut"),
        ("rst", ".. ifconfig:: release\n\n   a", ".. ifconfig::"),
        ("latex", tex(r"\catcode`\|=0", "a"), r"there: \catcode"),
        ("latex", tex(r"\setlist[itemize]{label=Tip}", "a"), r"there: \setlist"),
        ("rst", ".. gallery::\n   :order: newest\n\n   a", "there: :order: of .. gallery::"),
        ("latex", r"\begin{itemize}[label=\ask]\item a\end{itemize}", r"there: \ask"),
        ("rst", ".. class:: deque\n\n   a", "there: .. class:: deque"),
        ("eml", related("\na", "Content-Disposition: attachment; filename=r.csv\n\nb"), "r.csv"),
        ("html", 'a <i style="background:red;color:transparent"><b>b</b></i>', "is left out: “b”"),
        ("html", "<style>i{color:rgba(0, 0, 0, 0)}</style>a <i>b</i>", "is left out: “b”"),
        ("epub", book("i{-webkit-text-fill-color:rgb(0 0 0 / 0%)}", "a <i>b</i>"), "is left out: “b”"),
        ("html", "<style>i{color:red} .x{color:transparent}</style><i class=x>b</i>", "the transparent text “b”"),
        ("markdown", "a %%to do%% b", "left out: “to do”"),
        ("markdown", "a ![[Other]]", "is not read: ![[Other]]"),
        ("html", "<ruby>a<rt>b</rt></ruby>", "left out: ruby text"),
        ("html", '<style>p::before{content:"Mind: "}</style><p>a', "not read: “Mind:”"),
        ("odt", odt("<text:p>a<text:ruby-text>b</text:ruby-text></text:p>"), "document: “b”"),
        ("docx", docx(paragraph(run("a"), f"<w:r><w:ruby><w:rt>{run('b')}</w:rt></w:ruby></w:r>")), "document: “b”"),
        ("docx", docx(paragraph(run("a"), f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('b')}</w:sdt>")), "“b”"),
        ("rst", "a\n\n.. argparse:: tool", ".. argparse::"),
        ("html", 'Press the <img alt="gear"> button.', "the image “gear”"),
        ("html", "<main>a</main><div>Ad</div>", "unless it is prose: “Ad”"),
        ("html", "<style>i{display:none}</style><script></script><i>a</i>", "left out: scripts"),
        ("epub", epub("", **{"book/a b.xhtml": "<html><p>It was"}), "is cut short, after “It was”"),
        ("epub", book('@import "gone.css";', "a"), "lacks its style sheet book/gone.css"),
        ("docx", word_list("hebrew1"), "numbers in the style hebrew1"),
        ("docx", drawn(r"EQ \r(2)"), r"the field “EQ \r(2)”"),
        ("docx", docx(paragraph(run("a"), mark(1))), "notes that the file lacks"),
        ("docx", docx(paragraph(run("a"), '<w:r><w:sym w:font="Webdings" w:char="F061"/></w:r>')), "font Webdings"),
        ("csv", 'id,text\n1,"Open\n2,fine\n3,is 5"', ":2: quotes make one row of these 3 lines"),
    ],
    ids=count(),
)
def test_a_guess_gets_one_warning(format, content, warning, caplog):
    assert read_one(content, format).text and len(caplog.messages) == 1 and warning in caplog.text


@pytest.mark.parametrize("format", ["html", "epub"])
@pytest.mark.parametrize(
    "css, is_read",
    [
        ("i{display:none}", False),
        ("<!-- i{display:none} -->", False),
        ("@media screen{@layer a{#c,.x{display:none!important}}}", False),
        ("td{color:red; .x{text-decoration:line-through}}", False),
        ('a[b="}"]{c:d} td{& > i{visibility:hidden}}', False),
        ("i{display:none; &.x{display:inline}}", True),
        ("@layer a{td i{display:none}} i{display:inline}", True),
        ("i{display:var(--d)}", True),
        ("@supports (display:grid){i{display:none}}", False),
        ("@media not print{i{visibility:collapse}}", False),
        ("@media not all and (max-width:9em){@media (prefers-color-scheme:light){i{opacity:0}}}", False),
        ("i{display:none!important} #c,.x{display:inline}", False),
        ("i,a:hover{position:absolute;left:-9999px}", False),
        ("i{display:block;max-height:0;overflow:hidden}", False),
        ("@container (width>1em){i{display:none}}", True),
        ("@media (min-height:9em){i{opacity:0}}", True),
        ("i{visibility:hidden} b{visibility:visible}", True),
    ],
)
def test_a_sheet_hides_only_what_no_rule_shows_and_the_text_is_quoted(format, css, is_read, caplog):
    body = '<table><tr><th>a</th><td>b <i class="x"><b>c</b></i></td></tr></table>'
    content = book(css, body) if format == "epub" else f"<style>{css}</style>{body}"
    assert read_one(content, format).text == ("a | b c" if is_read else "a | b")
    assert len(caplog.messages) == 1 and ("is read: “c”" if is_read else "is left out: “c”") in caplog.text


@pytest.mark.parametrize(
    "css",
    [
        "b{display:none} @media(max-width:600px){b{display:inline} i{display:none}}",
        "b{display:inline} i{display:none} @media only screen and (min-width:40em){b{display:none} i{display:inline}}",
        "@media (width < 600px), print{i{display:none}} @media (width >= 600px){b{display:none}}",
    ],
)
def test_a_page_that_adapts_to_the_screen_is_read_as_on_a_desktop(css, caplog):
    assert read_one(f"<style>{css}</style><i>Click</i> <b>Tap</b>", "html").text == "Click"
    assert len(caplog.messages) == 1 and "is left out: “Tap”" in caplog.text


@pytest.mark.parametrize("hiding", ["hidden", "style='display:none'"])
def test_what_a_script_may_show_is_quoted(hiding, caplog):
    assert read_one(f"<p>Read</p><p {hiding}>More words</p><script></script>", "html").text == "Read"
    assert "is left out: “More words”" in caplog.text


@pytest.mark.parametrize(
    "page, is_kept",
    [
        ("<table><tr><td>@<td>@<td>@</table>", False),
        ("<table><tr><td>Menu<tr><td>@ @ @ @</table>", False),
        ("<table><tr><td>@<br>@<br>@<td><h2>Bees</h2></table>", False),
        ("<table><tr><td>@<td>@<tr><td>@<td>@</table>", True),
        ("<table><tr><th>See<tr><td>@ @ @</table>", True),
        ("<table><tr><td>@ @ @ @ sold.</table>", True),
        ("<article><table><tr><td>@<td>@<td>@</table></article>", True),
    ],
)
def test_a_row_or_column_of_short_links_is_a_menu(page, is_kept):
    text = read_one(page.replace("@", "<a href=x>Honey</a>") + "<p>Bees hum.", "html").text
    assert ("Honey" in text) == is_kept and text.endswith("Bees hum.")


@pytest.mark.parametrize(
    "captions, text",
    [
        (["Say it:\nI swear it.", "I swear it.\nGood."], "Say it: I swear it. I swear it. Good."),
        (["Thank you", "Thank you all.", "Wait", "Wait here."], "Thank you Thank you all. Wait Wait here."),
        (["I want", "I want to", "I want to go."], "I want to go."),
        (["<u>Go</u> home.", "Go home.", "Go <u>home.</u>", "<u>Now</u> please."], "Go home. Now please."),
        (["<i>Go home.</i>", "Go home.", "Go home."], "Go home. Go home. Go home."),
    ],
)
def test_a_caption_that_is_shown_again_comes_once_and_one_that_is_said_again_twice(captions, text):
    cues = (f"00:0{at}.000 --> 00:0{at + 1}.000\n{caption}\n\n" for at, caption in enumerate(captions))
    assert read_one("".join(cues), "vtt").text == text


@pytest.mark.parametrize(
    "format, record",
    [("jsonl", '{"text": "@"}\n'), ("mbox", "From a Mon Jun  3 10:00:00 2024\nTo: b\n\n@\n\n"), ("csv", "@\n")],
)
def test_the_nuls_that_a_crash_leaves_cost_at_most_one_record(format, record, tmp_path, caplog):
    records = [record.replace("@", f"Bees hum {number} times.") for number in range(4)]
    path = tmp_path / f"a.{format}"
    path.write_text("text\n" * (format == "csv") + "".join([*records[:2], "\0" * 512, *records[2:]]))
    items = list(rsttools.read(path, on_error="return"))
    reports = caplog.messages + [str(item) for item in items if isinstance(item, Exception)]
    assert len(items) == 4 and len(reports) == 1 and "NUL" in reports[0]


def test_a_sentence_with_a_time_starts_no_message():
    body = "From Monday Jun 3 10:00 2024 we are closed.\nNote: bring keys."
    assert read_one(f"From a Mon Jun  3 10:00 2024\nTo: b\n\nHi.\n\n{body}", "mbox").text == f"Hi.\n\n{body}"


def test_a_mailbox_with_bare_separators_and_a_deleted_message(caplog):
    flags = {"One.": "0001", "Gone.": "0009", "From \nhere.": "0000"}
    mailbox = "".join(f"From \nX-Mozilla-Status: {flag}\n\n{text}\n\n" for text, flag in flags.items())
    assert [message.text for message in read_items(mailbox)] == ["One.", "From\nhere."]
    assert "deleted" in caplog.text


@pytest.mark.parametrize(
    "value, format, shown",
    [
        (0.15, "0%", "15%"),
        (5, '0"%"', "5%"),
        (7, '"A-"000', "A-007"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (5551234567, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(555) 123-4567"),
        (1234567, r"[<=9999999]###\-####;\(###\)\ ###\-####", "123-4567"),
        (1234, "# ##0", "1234"),
        (5, ";;;", ""),
        ("x", ";;;", ""),
        (-1, "0;0;", "-1"),
        (45413, "yyyy-mm-dd", "2024-05-01"),
        (20240501, "yyyy-mm-dd", "20240501"),
        (-0.25, "h:mm", "-6:00"),
        ("Lee", '"Dr. "@', "Dr. Lee"),
        ("Lee", '0;0;0;@" Ltd"', "Lee Ltd"),
        ("Lee", '0 "kg"', "Lee"),
    ],
)
def test_a_number_format_in_excel(value, format, shown):
    workbook = openpyxl.Workbook()
    workbook.active.append(["text", "share"])
    workbook.active.append(["a", value])
    workbook.active["B2"].number_format = format
    workbook.save(content := io.BytesIO())
    assert read_one(content.getvalue(), "xlsx").meta == {"share": shown}


@pytest.mark.parametrize("title, is_read", [("Case", True), ("Bee Journal", False)])
def test_numbered_titles_stay_and_numbered_heads_are_quoted_from_first_to_last(title, is_read, caplog):
    pages = (f"{title} {number}\n\nThe {word} hum.\n\f" for number, word in enumerate(["bees", "wasps", "flies"], 1))
    assert (f"{title} 2" in read_one("".join(pages), "pdftext").text) == is_read
    assert (f"“{title} 1 … {title} 3”" in caplog.text) != is_read


def test_a_message_has_the_addresses_of_every_to_header():
    assert read_one("To: a@b.c\nTo: d@e.f\n\nHello.", "eml").meta == {"to": "a@b.c, d@e.f"}


def test_versions_of_a_message_that_differ_in_a_sign_are_not_the_same(caplog):
    assert read_one(twins("It is -5 now.", "It is +5 now."), "eml").text == "It is +5 now." and "-5" in caplog.text


def test_words_lock_file_is_no_document(tmp_path):
    (tmp_path / "a.docx").write_bytes(docx(paragraph(run("a"))))
    (tmp_path / "~$a.docx").write_bytes(b"\3A\0n\0n\0")
    assert [document.id for document in rsttools.read(tmp_path)] == ["a"]


@pytest.mark.parametrize("example", [r"\begin{document}\end{document}", r"\end{document}", r"\end{document}}"])
def test_an_example_does_not_end_a_latex_file(example):
    content = tex("", rf"a\begin{{demo}} {example}\end{{demo}}b") + tex("", r"\begin{demo}draft\end{demo}")
    assert read_one(content, "latex").text == "a\n\nb"


@pytest.mark.parametrize("holder", ["div", "main"])
@pytest.mark.parametrize(
    "footer",
    [
        "<footer class=footnotes><ol><li>Rain.</ol></footer>",
        "<footer>Ours<div role=doc-endnotes><ol><li>Rain.</ol></div><p>All rights reserved.</footer>",
        "<div><div class=footer><ol><li id=n>Rain.</ol><p>All rights reserved.</div></div>",
        "<footer class=footnotes><ol><li id=n>Rain.</ol></footer>",
        "<footer><p><a name=n>1.</a> Rain.<p class=footnotes hidden>Draft.</footer>",
    ],
)
def test_notes_are_all_that_is_read_of_a_footer(holder, footer):
    page = f"<{holder}><p>We went.<sup><a href=#n>1</a></sup></p></{holder}>{footer}"
    assert read_one(page, "html").text == "We went.[1]\n\n1. Rain."


@pytest.mark.parametrize("format", ["text", "csv", "latex", "pdf", "docx", "xlsx"])
def test_empty_text_gives_nothing_and_an_empty_pdf_or_office_file_is_an_error(format):
    found = [type(item) for item in rsttools.read(io.BytesIO(), format, on_error="return")]
    assert found == ([DataError] if format in ("pdf", "docx", "xlsx") else [])


def hiding_sheet(header=("text",), rows=(), columns=(), is_filtered=False, **look):
    sheet = (workbook := openpyxl.Workbook()).active
    sheet.append(header)
    for letter in "abc":
        sheet.append([f"{letter}{at}" for at in range(len(header))])
    for one in [*(sheet.row_dimensions[at] for at in rows), *(sheet.column_dimensions[at] for at in columns)]:
        for name, value in (look or {"hidden": True}).items():
            setattr(one, name, value)
    sheet.auto_filter.ref = "A1:A4"
    if is_filtered:
        sheet.auto_filter.add_filter_column(0, ["a0", "c0"])
    workbook.save(content := io.BytesIO())
    return io.BytesIO(content.getvalue())


@pytest.mark.parametrize(
    "sheet, texts, last_id, warning",
    [
        ({"rows": [3]}, "a0 c0", "-3", "-2 is in a hidden row, so it is skipped: “b0”"),
        ({"rows": [1]}, "a0 b0 c0", "-3", ""),
        ({"rows": [3], "is_filtered": True}, "a0 b0 c0", "-3", ""),
        ({"rows": [3], "hidden": True, "outlineLevel": 1}, "a0 b0 c0", "-3", ""),
        ({"header": ["text", "Text", "id"], "columns": "AC"}, "a1 b1 c1", "c2", ""),
        ({"columns": "A"}, "a0 b0 c0", "-3", "is hidden, but is read"),
    ],
)
def test_excels_hidden_rows_and_columns(sheet, texts, last_id, warning, caplog):
    documents = list(rsttools.read(hiding_sheet(**sheet), "xlsx"))
    assert [document.text for document in documents] == texts.split() and documents[-1].id.endswith(last_id)
    assert warning in caplog.text and bool(warning) == bool(caplog.text)


def test_a_hidden_column_may_be_asked_for(caplog):
    documents = rsttools.read(hiding_sheet(["text", "old"], columns="B"), "xlsx", text_field="old")
    assert [document.text for document in documents] == ["a1", "b1", "c1"] and not caplog.text


@pytest.mark.parametrize(
    "format, content",
    [
        ("html", 'a <span style="font-size:1pt"><i>no</i> <b style="font-size:9pt">b</b></span>'),
        ("html", "<style>html{font-size:1px}i{font-size:1px}</style>a <i>no</i> <b style='font-size:9rem'>b</b>"),
        ("html", "<style>i{font-size:5%}</style>a <i>no</i> b"),
        ("html", '<p style="font-size:.5em">a <i style="font-size:.2em">no</i> b'),
        ("markdown", 'a <span style="font:1px/20px Arial">no</span> b'),
        ("eml", twins("a no b", 'a <span style="font-size:1px">no</span> b')),
        ("docx", docx(paragraph(run("a"), '<w:r><w:rPr><w:sz w:val="2"/></w:rPr><w:t>no</w:t></w:r>', run("b")))),
        ("latex", r"a {\fontsize{1}{1}\selectfont no} \fontsize{1cm}{1cm}\selectfont b"),
        ("latex", r"a \fontsize{0.5pt}{1pt}\selectfont no \normalsize b"),
    ],
)
def test_tiny_text_is_left_out_and_quoted(format, content, caplog):
    assert read_one(content, format).text == "a b" and "left out: “no”" in caplog.text


@pytest.mark.parametrize(
    "content, blocks",
    [
        ("<Name>\n\n<your street>\n\n<Town>", ["paragraph <Name>", "paragraph <your street>", "paragraph <Town>"]),
        ("<!-- -->a\n\n<!-- -->b", ["paragraph a b"]),
        ('[Ann]: Hello (laughs)\n[Bo]: Say "hi"', ["paragraph [Ann]: Hello (laughs)", 'paragraph [Bo]: Say "hi"']),
        ("```{image} a.png\n:width: 9\n:alt: Bees\n```\nb", ["caption Bees", "paragraph b"]),
        ("```{image} a.png\n```\nb", ["paragraph b"]),
        (":::{figure} a.png\n---\nheight: 9px\nalt: Bees\n---\nA comb\n:::\nb", ["caption Bees A comb", "paragraph b"]),
    ],
)
def test_markdowns_placeholders_turns_and_image_directives(content, blocks):
    document = read_one(content, "markdown")
    assert [f"{one.kind} {' '.join(document.text[one.start : one.end].split())}" for one in document.blocks] == blocks


@pytest.mark.parametrize("end", [r"\end{document}", ""])
def test_latexs_log_is_no_text_and_a_cut_off_file_gets_a_warning(end, caplog):
    content = rf"\begin{{document}}a \message{{Now at two}}\wlog{{no}}\PackageWarning{{p}}{{no}} b{end}"
    assert read_one(content, "latex").text == "a b" and ("cut off" in caplog.text) != bool(end)


@pytest.mark.parametrize(
    "format, content, text, quoted",
    [
        ("markdown", '![Hive](a){width=50%}\n\n![Comb](a){ width="3" }', "Hive¶Comb", ""),
        ("markdown", '![Hive](a){#fig-a fig-alt="A box"}', "Hive A box", ""),
        ("markdown", '[a](x){:target="_blank"} `b`{.py} **c**{: .x} [d]{.mark} [e]{.mark}', "a b c d e", ""),
        ("markdown", "a [no]{.content-hidden} b", "a b", ""),
        ("markdown", "[a](x){or not} sum_{i=1} {x=1} [a-z]{2}", "a{or not} sum_{i=1} {x=1} [a-z]{2}", ""),
        ("markdown", '[a]({{ site.url }}/x) [b]({{ "/x" | url }}) `[c]({{ x }})`', "a b [c]({{ x }})", ""),
        ("markdown", "[a][x] {{ b }}\n\n[x]: {{ site.url }}/{{ page.dir }}/x", "a {{ b }}", "{{ b }}"),
        ("markdown", "```{=html}\n<p>a</p><!-- no -->\n```\n```{=latex}\n\\newpage\n```\nb`<br>`{=html}c", "a¶b c", ""),
        ("markdown", "```{raw} html\n<p>a</p>\n```\n```{raw} latex\n\\emph{No}\n```", "a", r"\emph{No}"),
        ("markdown", "```{r setup, include=FALSE}\nno()\n```\n```{r, echo=TRUE}\na()\n```", "a()", "no()"),
        ("markdown", '```{r, echo=F, fig.cap="Bees"}\nno()\n```', "Bees", "no()"),
        ("markdown", "```{python}\n#| echo: false\n#| fig-cap: |\n#|   Bees\nno()\n```", "Bees", "no()"),
        ("markdown", "```{code-cell} python\n:tags: [remove-cell]\nno()\n```\n\n+++\n\na", "a", "no()"),
        ("markdown", "```python\n#| echo: false\n```", "#| echo: false", ""),
        ("markdown", '* TOC\n{:toc}\n\n[[_TOC_]]\n\n+++ {"tags": []}\n\n+++ News +++', "+++ News +++", ""),
        ("markdown", "a\n\n*[WHO]: World Health Organization", "a", "World Health Organization"),
        ("rst", ".. ipython::\n   :suppress:\n\n   no\n\n.. autosummary::\n   :toctree: x\n\n   a", "a", ""),
        ("latex", r"\begin{multicols}{2}[\section*{A} b][9pt]c\end{multicols}", "A¶b¶c", ""),
        ("latex", r"\textcolor{black!0}{no} \textcolor{white!9}{no} \textcolor{white!9!red}{a}", "a", "no"),
        ("pdftext", "See https://a.org/b.html\n2.5 times.", "See https://a.org/b.html 2.5 times.", ""),
        ("pdftext", "See https://a.org/b/\nwhere it is.", "See https://a.org/b/ where it is.", ""),
        ("pdftext", "Siehe https://a.org/b/\nsowie dort.", "Siehe https://a.org/b/ sowie dort.", ""),
        ("pdftext", "See https://a.org\n/b/\nc.html now.", "See https://a.org/b/c.html now.", ""),
    ],
    ids=count(),
)
def test_markup_that_no_page_shows_is_no_text(format, content, text, quoted, caplog):
    assert " ".join(read_one(content, format).text.replace("\n\n", "¶").split()) == text
    assert quoted in caplog.text and bool(quoted) == bool(caplog.messages)


def test_a_cut_off_gzip_gives_every_whole_record_and_says_where_it_stopped(tmp_path):
    cut = gzip.compress("".join(f'{{"id": "r{n}", "text": "Bee {n**5}."}}\n' for n in range(300)).encode())[:-200]
    (tmp_path / "a.jsonl.gz").write_bytes(cut)
    *documents, error = rsttools.read(tmp_path / "a.jsonl.gz", on_error="return")
    assert len(documents) == zlib.decompressobj(31).decompress(cut).count(b"\n") > 0
    assert f"after the document {documents[-1].id}" in str(error)
