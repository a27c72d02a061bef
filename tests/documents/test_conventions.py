"""What the habits of common packages, themes and programs mean, in formats other than PDF."""

import io
import json
import re
import zipfile
from datetime import date
from types import SimpleNamespace

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

import rsttools
from rsttools.formats.documents.office import number_formats
from rsttools.formats.documents.pdf.gibberish import misspelt_arabic
from rsttools.formats.documents.pdf.hyphens import Spelling
from tests.documents.samples import docx, epub, mail, odt, parquet, srt, xlsx, zipped
from tests.support import read_items, read_one, run


def test_cues_that_go_back_in_time_get_a_warning(caplog):
    assert read_one(srt("One.", "Two.", "Three.") + srt("Four."), "srt").text.split() == [
        "One.",
        "Two.",
        "Three.",
        "Four.",
    ]
    assert "its times go back" in caplog.text


def shadow(css, inside, slotted=""):
    return f"<x-a><template shadowrootmode=open><style>{css}</style>{inside}</template>{slotted}</x-a>"


def field(*parts):
    """All of it is instruction, as in a button's label."""
    kinds = {"{": "begin", "|": "separate", "}": "end"}
    marks = (
        f'<w:fldChar w:fldCharType="{kinds[part]}"/>' if part in kinds else f"<w:instrText>{part}</w:instrText>"
        for part in parts
    )
    return f"<w:r>{''.join(marks)}</w:r>"


HELP = "Print the name of each file and stop."
NUMBER = field("{", r"MACROBUTTON MTPlaceRef \* MERGEFORMAT (", "{", r"SEQ MTEqn \c", "|", "1", "}", ")", "}")
SECTION = field("{", "MACROBUTTON MTEdit ") + field("Chapter 1", "}").replace(
    "<w:r>", "<w:r><w:rPr><w:vanish/></w:rPr>"
)
MATHTYPE = f"<w:p><w:r><w:t>See </w:t></w:r>{NUMBER}{SECTION}</w:p>"
DELETED_FRACTION = "<m:f><m:fPr><m:ctrlPr><w:del/></m:ctrlPr></m:fPr><m:num><w:del><m:t>1</m:t></w:del></m:num></m:f>"
TAB = '<Tabs>\n  <TabItem label="Pear">\n{}\n  </TabItem>\n</Tabs>\n'


@pytest.mark.parametrize(
    "format, content, shown",
    [
        ("latex", r"\documentclass{aastex631}A \replaced{old}{new} \edit1{star}.\explain{No.}", "A new star."),
        ("latex", r"\num{5\pm1} deg$^2$ at 3\fdg5, so$^{\ref{f}}$", "5±1 deg^2 at 3.°5, so[f]"),
        ("latex", r"\def\gap{.3em}Type\hskip\gap\string\section.\pdfbookmark[1]{A}{a}", r"Type \section."),
        ("latex", r"\title{Bees}\thanks{Paid.}\author{Ann\thanks{Ill.}}", "Bees¶Ann[†]¶* Paid.¶† Ill."),
        ("markdown", r"If \(x_1\) or \(2*3*4\), \[a=b\] \[sic\]", "If x_1 or 2*3*4, a=b [sic]"),
        ("markdown", r"So \(p = .03\) \([film](http://a.org/a_b)\) \(over 10^6\)", "So (p = .03) (film) (over 10^6)"),
        ("markdown", "\\[\nA\n=\nB^2\n\\]", "A = B^2"),
        ("markdown", "> > So $$y = a\n- b\n> > + c$$ holds.", "So y = a - b + c holds."),
        ("markdown", "So\n\\[\nE = a\n- b\n\\]\nholds.", "So¶E = a - b¶holds."),
        ("markdown", "So $a\n+ b$ holds in $PATH\n- or a$", "So a + b holds in $PATH¶or a$"),
        ("latex", r"\homepage{http://a.org/~lee}So~it is.", "http://a.org/~lee¶So it is."),
        ("markdown", r"So $\{1, 2\}$ and $`a_b`$.", r"So \{1, 2\} and a_b."),
        ("latex", r"\begin{verse}[T]he wood\end{verse}\begin{verse}[\versewidth]is\end{verse}", "[T]he wood¶is"),
        ("latex", r"\documentclass{ltxdoc}Use |\footnote| or |%| so.", r"Use \footnote or % so."),
        ("latex", r"\documentclass{article}\section{Use}\iffalse\chapter{Old}\fi", "1 Use"),
        ("latex", r"\def\a{is so}\patchcmd{\a}{is}{is not}{}{}\appto\a{ now}\preto\a{It }\a", "It is not so now"),
        ("latex", r"\newenvironment{x}{\verbatim}{\endverbatim}\begin{x}\a 5% b\end{x}", r"\a 5% b"),
        ("html", "<p>On 4<sup>th,</sup> 21<sup>ST</sup> <sup>235</sup><sub>92</sub>U", "On 4th, 21ST ^235_92U"),
        ("html", "<p>So <math><mn>6</mn><mo>÷</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "So 6÷(1/2)"),
        ("html", "<p>So <math><mtable><mtr><mtd>x</mtd><mtd>=2</mtd><mtd>y</mtd></mtr></math>", "So x=2, y"),
        (
            "docx",
            docx("<w:p><m:oMath><m:r><w:rPr><w:strike/></w:rPr><m:t>8</m:t></m:r><m:t>9</m:t></m:oMath></w:p>"),
            "9",
        ),
        ("markdown", "A well-  \nknown fact.", "A well-known fact."),
        ("rst", "| A well-\n| known fact.\n|\n| Next.", "A well-known fact.¶Next."),
        ("markdown", "# Preface {-}\n\nIt is $0.5$ or {-}, not $5 or $6.", "Preface¶It is 0.5 or {-}, not $5 or $6."),
        ("html", "<ul class='docnav top'><li><a href=a>Prev</a><li>A Book of Bees</ul><p>They fly.", "They fly."),
        ("html", "<div id=menu-bar><h1>A Book of Bees and Wasps</h1></div><main><h1>Wings</h1></main>", "Wings"),
        ("html", "<style>div div {display: inline}</style><div>So <div><div>un</div></div>fair</div>", "So unfair"),
        ("html", "<p>Of 20<span class=Footnote_20_anchor><a href=#ftn2>2</a></span> lives", "Of 20[2] lives"),
        ("markdown", "It is\n$$\na\n- b\n$$\nat most.", "It is¶a - b¶at most."),
        ("markdown", "It is $$\na\n$$\nat most $$b$$", "It is a at most b"),
        ("latex", r"\usepackage[ngerman]{babel}\textquote{Er \textelp{und sie} \textelp{}}", "„Er […] [und sie] […]“"),
        ("latex", r"\newglossaryentry{e}{name=EU,first=the Union}\gls{e}, \gls{e}\glsadd{e}", "the Union, EU"),
        ("latex", r"\DeclareAcronym{a}{short=AG,long=Gruppe,long-plural=n}\acp{a}", "Gruppen (AGs)"),
        ("latex", r"\og oui \fg{} $x\footnote{So.}$", "«oui» x[1]¶1. So."),
        ("html", "<p>Of 40<a class=footnote-anchor href=#n>1</a> pots", "Of 40[1] pots"),
        ("markdown", "{::comment}\nDraft.\n{:/comment}\n\nDone.", "Done."),
        (
            "eml",
            f"Subject: s\n\n{HELP} A well-\nknown pre-\nand post-war.",
            f"{HELP} A well-known\npre-\nand post-war.",
        ),
        ("eml", f"Subject: s\n\n{HELP}\n\nCheers-\nmike", f"{HELP}¶Cheers-\nmike"),
        ("eml", f"Subject: s\n\nOdd- very odd.\n\n{HELP} Twice-\nthree.", f"Odd- very odd.¶{HELP} Twice-\nthree."),
        ("eml", "Subject: s\n\nTry:\n\n> x <- 1:9\n> mean(x)\n[1] 5", "Try:¶> x <- 1:9\n> mean(x)\n[1] 5"),
        ("eml", "Subject: s\n\nHi,\n\nopen File > Save\n> Copy now.", "Hi,¶open File > Save\n> Copy now."),
        (
            "eml",
            f"Subject: s\n\n> {HELP} {HELP} It is\nso\n> long.\nyes\n> Ok",
            f"{HELP} {HELP} It is\nso\nlong.¶yes¶Ok",
        ),
        (
            "markdown",
            "<center>If 0<p<1 or x<y it's so.</center>\n\nThe $2*3*4$th",
            "If 0<p<1 or x<y it's so.¶The 2*3*4th",
        ),
        (
            "eml",
            f"Subject: s\n\n{HELP} In 2010-\n2015.\n\n{HELP} Anglo-\nSaxon",
            f"{HELP} In 2010-2015.¶{HELP} Anglo-Saxon",
        ),
        ("eml", "Subject: s\n\nShe said:\n\n>and then I left< you know", "She said:¶>and then I left< you know"),
        ("html", "<p>In the L2<sup>2,3</sup> and W<sup>1,2</sup>", "In the L2[2,3] and W^(1,2)"),
        ("eml", "Subject: s\n\n> >>> import os\n\n>>> os.sep\n'/'", ">>> import os¶>>> os.sep\n'/'"),
        ("rst", "Use :menuselection:`File --> Open`.", "Use File ‣ Open."),
        ("html", "<p>Read on.<div><header>Bo</header><div>It boils.</div></div>", "Read on.¶Bo¶It boils."),
        ("markdown", r"The $\beta$s", r"The \beta{}s"),
        ("latex", r"\def\blind{0}\if0\blind Ann\fi\if1\blind Anon\fi\ifnum\blind>0 No\else, so\fi", "Ann, so"),
        ("latex", r"\colorlet{hide}{white}A $3\times 4$ \textcolor{hide}{secret} grid", "A 3×4 grid"),
        ("eml", "Subject: s\n\nSo p was\n>.05 there.\n\nAnn", "So p was\n>.05 there.¶Ann"),
        ("html", "<p>By Bo Li<sup>2</sup> and Wei Xu<sup>3</sup>", "By Bo Li[2] and Wei Xu[3]"),
        (
            "html",
            "<table><tr><th>No<th>Talk<tr><td>1<td><p>Roof<p>It leaks. We pay for it.</table>",
            "No¶Talk¶1¶Roof¶It leaks. We pay for it.",
        ),
        ("eml", f"Subject: s\n\n{HELP} In mid-\n2025 too.\n\nAnn", f"{HELP} In mid-2025\ntoo.¶Ann"),
        (
            "odt",
            odt('<draw:frame text:anchor-page-number="2"><text:p>B</text:p></draw:frame><text:p>A</text:p>'),
            "A¶B",
        ),
        ("latex", r"\begin{tabular}{ll}Group & Speakers\\Young & 20\end{tabular}", "Group | Speakers\nYoung | 20"),
        ("markdown", r"So \[see $\alpha$\] \(a\)", r"So [see \alpha] (a)"),
        ("srt", srt("Why?", "-$20 is left.", "-.5 is it."), "Why? -$20 is left. -.5 is it."),
        ("srt", srt("-How much?\n-$20."), "How much?¶$20."),
        ("srt", srt("I asked Peter-\nnobody knew."), "I asked Peter- nobody knew."),
        (
            "html",
            "<p>She wa-<br>she was in-<br>en uit, Vor-<br>sondern so",
            "She wa- she was in- en uit, Vor- sondern so",
        ),
        ("html", "<p>The xiii<sup>e</sup> and 12 months<sup>e</sup>", "The xiiie and 12 months^e"),
        ("latex", r"\begin{verse}[20em]The river runs.\end{verse}", "The river runs."),
        ("html", "<p>山田<br>\n東京\n大学", "山田 東京大学"),
        ("html", "<p>M<sup>r</sup>. M<sup>c</sup>Coy has S<sup>t</sup> = 1", "Mr. McCoy has S^t = 1"),
        ("html", "<p>A well-<br>known pre-<br>and post-war ware -<br>so", "A well-known pre- and post-war ware - so"),
        ("html", "<p>|z|<sup>4</sup>, E[X]<sup>2</sup>, so [sic]<sup>2</sup>", "|z|^4, E[X]^2, so [sic][2]"),
        ("latex", r"\def\a#1{(#1\ignorespaces}\a{un} done)", "(undone)"),
        ("rst", "Read :ref:`the guide<setup>` on :term:`lists<list>`.", "Read the guide on lists."),
        ("rst", r"A :cpp:class:`vector<int>`, :class:`~py:os.Path` or :file:`\*.py`.", "A vector<int>, Path or *.py."),
        ("rst", ".. seealso::\n   * ash\n   * elm", "See also¶ash¶elm"),
        ("html", "<p>Out." + shadow("p {display: none}", "<p>In."), "Out."),
        ("html", "<style>b {display: none}</style><p>A<b>B</b></p>" + shadow("", "<b>In.</b>"), "A¶In."),
        ("html", "<p>Out.</p>" + shadow(":host {display: none}", "<p>In."), "Out."),
        ("html", shadow("::slotted(.b) {display: none}", "<slot></slot>", "<p>A<p class=b>B</p>"), "A"),
        ("html", "<p>Text.<div class='modal fade' tabindex=-1><p>Are you sure?</div>", "Text."),
        ("html", "<p>It <span class=modal>can</span> fly.", "It can fly."),
        ("html", "<table class=hlist><tr><td><ul><li>ash</ul><td><ul><li>elm</ul></table>", "ash¶elm"),
        *(
            ("html", f"<p>Now <i class='{wide}'>click</i><i class='{narrow}'>tap</i>.", "Now click.")
            for wide, narrow in [
                ("d-none d-md-inline", "d-md-none"),
                ("hidden-xs", "visible-xs"),
                ("lg:inline md:hidden", "md:hidden md:flex-col"),
            ]
        ),
        (
            "html",
            "<p>b<sup>e</sup>rît, [t<sup>s</sup>a], a<sup>ʔ</sup>, XIX<sup>e</sup> s.",
            "bᵉrît, [tˢa], aˀ, XIXe s.",
        ),
        ("html", "<p>R<sub>adj</sub><sup>2</sup> = .4", "R_adj^2 = .4"),
        ("markdown", TAB.format("\n    It is **ripe**.\n\n    - so\n") + "\n    code", "Pear¶It is ripe.¶so¶code"),
        ("markdown", TAB.format("    It is **ripe**."), "Pear¶It is ripe."),
        ("markdown", "Type {% raw %}{% if x %}{% endraw %} here.", "Type {% if x %} here."),
        ("markdown", "---\ntitle: A[^1]\n---\nB[^2]\n\n[^1]: C\n\n[^2]: D", "B[2]¶1. C¶2. D"),
        ("markdown", "```{card}\nHead\n^^^\nBody\n+++\nFoot\n```", "Head¶Body¶Foot"),
        ("rst", ".. card::\n\n   Head :fas:`gear`\n   ^^^\n   Body\n   +++\n   Foot", "Head¶Body¶Foot"),
        (
            "html",
            "<style>p {white-space: pre-wrap}</style><p>Hours\n\nWe <b>open</b>\n\nWe shut",
            "Hours¶We open¶We shut",
        ),
        ("markdown", "!!! info inline end\n    Body.", "Info¶Body."),
        ("rst", "Type :samp:`cd {dir}`.\n\n:orphan: since 1944", "Type cd dir.¶orphan¶since 1944"),
        ("eml", "Content-Type: text/plain; charset=unicode-1-1-utf-7\n\nEmpf+AOQ-nger", "Empfänger"),
        ("latex", r"t\raisebox{.8ex}{\scriptsize h}op, John\raisebox{-.5ex}{\small i}", "tʰop, John_i"),
        ("latex", r"un{\small real}ly \raisebox{1ex}{high}", "unreally high"),
        ("html", "<p>[t<sup>h</sup>], /n<sup>j</sup>/, k<sup>w</sup>, x<sup>j</sup>/2", "[tʰ], /nʲ/, kʷ, x^j/2"),
        ("html", "<p><math><mover><mi>RT</mi><mo>‾</mo></mover></math>", "R\u0304T\u0304"),
        ("html", "<div title=header><p>Head</div><p>We pay.</p><div title=footer><p>Foot</div>", "We pay."),
        ("html", "<p>We <span class=annotation_style_by_filter><br>[ANNOTATION]</span>pay.", "We pay."),
        ("html", "<p><span style='mso-list:Ignore'>o </span>A<p><span style='mso-list: Ignore'>1. </span>B", "A¶1. B"),
        ("html", "<p>the lea, <span class=ln style='float:right'>5</span>the man", "the lea, the man"),
        ("html", "<p><span><img alt=T src=t.png></span>here was a king.", "There was a king."),
        ("markdown", "Close it with </style> at the end.", "Close it with </style> at the end."),
        ("srt", srt("Les pré-\net post-tests."), "Les pré- et post-tests."),
        ("latex", r"\newcounter{ex}\def\ex{\stepcounter{ex}(\theex)}\ex{} A \ex{} B \alph{ex}", "(1) A (2) B b"),
        ("latex", r"\textlangle th\textrangle", "⟨th⟩"),
        ("html", "<p>The US<sup>4</sup>, BRCA1<sup>9</sup>, ax<sup>4</sup>", "The US[4], BRCA1[9], ax^4"),
        ("html", "<p>Ill<sup>5,6</sup> of type 2<sup>7</sup> or not<sup>8</sup>", "Ill[5,6] of type 2[7] or not[8]"),
        ("html", "<p>Say<sup>6</sup> 10<sup>7</sup> or not<sup>8</sup>", "Say[6] 10^7 or not[8]"),
        ("html", "<p>Say<sup>6</sup> 2<sup>7</sup> now<sup>7</sup> too<sup>8</sup>", "Say[6] 2^7 now[7] too[8]"),
        ("html", "<div style='font-size:0'>Not this.<p style='font-size:9pt'>Fresh.</p>Nor this.</div>", "Fresh."),
        ("html", "<p>See it.</p><object data=a.svg>No SVG here.</object><p><button>Buy</button>", "See it."),
        ("srt", "1\n0:01 --> 0:02\nQuero dizer-\n-lhe tudo.", "Quero dizer-lhe tudo."),
        ("srt", "1\n0:01 --> 0:02\nI {\\alpha&HFF&}do not {\\alpha&H00&}know.{\\alpha&HFF&} Who?", "I know."),
        ("latex", r"\section{A}\subsection{B}\label{b}\autoref{b}, \Cref{b}", "A¶B¶Subsection 1.1, Section 1.1"),
        ("latex", r"\begin{longtable}{ll}\caption{Ages}\\ A & B\\ 1 & 2\end{longtable}", "Ages¶A | B\n1 | 2"),
        ("latex", r"\begin{tabular}{l}A\\\addlinespace[2pt] [MASK]\end{tabular}", "A\n[MASK]"),
        ("latex", r"\makeatletter\def\al{et al\@ifnextchar.{}{.}}Wu \al{} or Li \al.", "Wu et al. or Li et al."),
        ("rst", ".. figure:: a.png\n   :alt: A bee on a\n   flower.\n   :name: f\n\n   A bee.\n", "A bee."),
        ("rst", r"Open :file:`C:\\Users` now.", r"Open C:\Users now."),
        ("markdown", 'A [hid]{style="display:none"} word.\n\n::: {style="display:none"}\nHid.\n:::', "A word."),
        ("srt", "1\n0:01 --> 0:02\nA U.S.-\nChina deal.", "A U.S.-China deal."),
        ("vtt", "WEBVTT\n\nSTYLE\n::cue(.h){color:transparent}\n\n0:01 --> 0:02\nGo <c.h>not</c> on.", "Go on."),
        ("eml", "Subject: s\n\nThe results:\n\n> 50% agreed", "The results:¶> 50% agreed"),
        ("eml", "Subject: s\n\nAnn wrote:\n> 50% agreed\n\nGood.", "Ann wrote:¶50% agreed¶Good."),
        ("html", "<p>SO<span style='display:inline-block'><sup>2−</sup><br><sub>4</sub></span>", "SO4^(2−)"),
        (
            "html",
            "<p>Add 3<span style='display:inline-grid'><i>1</i><i style='border-top:1px solid'>4</i></span> cups",
            "Add 3 1/4 cups",
        ),
        ("html", "<p>May.<sup>[1]</sup><sup class=reference>:12</sup>", "May.[1]:12"),
        ("html", "<p>Press the <svg><text>Stop</text></svg> key.", "Press the Stop key."),
        ("html", "<style>b{display:inline-block}</style><p><b>Ich<br>I</b><b>gehe<br>go</b>", "Ich I gehe go"),
        ("srt", "1\n0:01 --> 0:02\nSay\n-ing for now,\n-ed for then.", "Say -ing for now, -ed for then."),
        ("srt", "1\n0:01 --> 0:02\nIn the U.S.\n- the north - he did.", "In the U.S. - the north - he did."),
        ("html", "<p>ni<sup>3</sup> hao<sup>3</sup> in mi<sup>2</sup>", "ni[3] hao[3] in mi^2"),
        ("html", "<p>[<sub>S</sub>NP VP] in V<u>&nbsp;&nbsp;</u>V", "[_S NP VP] in V___V"),
        (
            "latex",
            r"So.\footnote{\begin{exe}\ex No.\end{exe}}\begin{exe}\ex Go.\end{exe}",
            "So.[1]¶(1) Go.¶1. (1) No.",
        ),
        ("html", "<p>Chi<sup>2</sup> or age<sup>2</sup> = 1 m<sup>2,10</sup>", "Chi^2 or age^2 = 1 m^2[10]"),
        ("html", "<p>Low<sup>6</sup> D<sup>7</sup> or B<sup>8</sup> too<sup>9</sup>", "Low[6] D[7] or B[8] too[9]"),
        ("html", "<p>Er <span role=doc-pagebreak>[S. 15]</span> ging.", "Er ging."),
        ("latex", r"\def\labelitemi{$\times$}\begin{itemize}\item Smoke.\end{itemize}", "× Smoke."),
        ("srt", "1\n0:01 --> 0:02\nVom Früh-\nbis Spätsommer.", "Vom Früh- bis Spätsommer."),
        ("markdown", "import duties rise on tea from 'China'", "import duties rise on tea from 'China'"),
        ("html", "<p lang=de>Das 3<sup>ème</sup>, 19<sup>99</sup> €, <q>nein</q>", "Das 3ème, 19.99 €, „nein“"),
        ("html", "<p><span style='float:left'>कि</span>ताब", "किताब"),
        ("markdown", "这是正文^[参见第三章。]。", "这是正文[1]。¶1. 参见第三章。"),
        ("srt", "1\n0:01 --> 0:02\n-No sé. -¿Por qué?", "No sé.¶¿Por qué?"),
        ("latex", r"\usepackage[french]{babel}\begin{document}\enquote{Le XIX\ieme{}}\end{document}", "«Le XIXe»"),
        ("html", "<p><span class=sidenote>The return.</span>In May he came.", "In May he came.¶The return."),
        ("markdown", f"```\n{HELP}\n{HELP}\n```", f"{HELP}\n{HELP}"),
        ("latex", r"Up\footnotemark$^,$\footnotemark.", "Up[1],[2]."),
        ("latex", r"\renewcommand\thefootnote{\fnsymbol{footnote}}So\footnote[2]{No.}", "So[†]¶† No."),
        (
            "latex",
            r"\begin{deluxetable}{ll}[t]\tablecaption{Stars}\tablehead{A & B}\startdata 1 & 2\enddata\end{deluxetable}",
            "Stars¶A | B\n1 | 2",
        ),
        ("latex", r"Words\hskip1emand Bib\kern-.1emX", "Words and BibX"),
        ("html", "<h1>Entry <button>Copy path</button></h1>", "Entry"),
        ("markdown", "It is\n$$a = b^2$$\nwhere $$b^2$$ is big.", "It is¶a = b^2¶where b^2 is big."),
        (
            "html",
            "<div class=table-contents><table><tr><th>a<td><a href=x>Language codes</a></table></div>",
            "a | Language codes",
        ),
        ("html", f"<ul>{'<li><a href=x>Part</a>' * 10}</ul><h1>Walls</h1>", "Walls"),
        (
            "html",
            "<div class=header><div class=headertitle></div></div><!---->"
            "<div class=contents><p>See:<p><a href=x>The solver</a></div>",
            "See:¶The solver",
        ),
        ("html", "<div class=fragment><div class=line><span class=lineno>7</span>int n;</div></div>", "int n;"),
        ("html", "<p><code>cd old<br>\nls</code></p>", "cd old\nls"),
        ("markdown", "<span>$$\n\\begin{align}a\\end{align}\n$$</span>", "\\begin{align}a\\end{align}"),
        ("eml", "Subject: s\n\n>From here it is\nnot good.", "From here it is\nnot good."),
        ("srt", srt("I met my ex-", "What about him?"), "I met my ex- What about him?"),
        ("html", "<p>So. <img class=latex alt=x^2 src=a.png> is big.", "So. x^2 is big."),
        (
            "html",
            '<?xml version="1.0"?><!DOCTYPE html [<!ENTITY co "Acme">]><html><p>&co; grew.</p></html>',
            "Acme grew.",
        ),
        (
            "html",
            "<div class=toctree-wrapper><ul><li class=toctree-l1>Bees</ul><p>They sting.</div>",
            "They sting.",
        ),
        (
            "html",
            "<p>It is <b class=ttc>12 €</b>, <math><mi>n</mi><mfrac><mi>a</mi><mi>b</mi></mfrac></math>",
            "It is 12 €, n a/b",
        ),
        ("html", "<p>$19.<sup>99</sup>, 9,<sup>99</sup> €, 8<sup>,95</sup> €", "$19.99, 9,99 €, 8,95 €"),
        ("html", "<p>5€<sup>99</sup>. It cost $19.<sup>12</sup>", "5€99. It cost $19.[12]"),
        ("html", "<p><kbd>Ctrl</kbd><kbd>C</kbd>, <b class=hl style='padding:4px'>find</b>s", "Ctrl C, finds"),
        ("latex", r"Lee$^{\dagger}$, 5$^{\rm th}$, 37\textsuperscript{$\circ$}C", "Lee†, 5th, 37°C"),
        ("html", "<p>Lee et al<sup>8</sup> say so.", "Lee et al[8] say so."),
        ("markdown", 'See <a href="x">Ann</a> and ask <a colleague> now.', "See Ann and ask <a colleague> now."),
        ("latex", r"\SI{e5}{\pascal}, \num{1.2e-4}", "10^5 Pa, 1.2 × 10^−4"),
        ("docx", docx(MATHTYPE), "See (1)"),
        ("docx", docx(f"<w:p><m:oMath>{DELETED_FRACTION}<m:r><m:t>p</m:t></m:r></m:oMath></w:p>"), "p"),
        ("latex", r"\begin{enumerate}[H1:]\item A\item B\end{enumerate}", "H1: A¶H2: B"),
        ("latex", r"\begin{enumerate}[{A}1]\item A\item B\end{enumerate}", "A1 A¶A2 B"),
        ("latex", r"\renewcommand{\footnote}[1]{}So.\footnote{No.}", "So."),
        ("latex", r"\makeatletter\let\footnote\@gobble So.\footnote{No.}", "So."),
        ("latex", r"\let\proof\comment So. \begin{proof}No.\end{proof}", "So."),
        ("latex", "%\\let\\proof\\comment\n\\begin{proof}So.\\end{proof}", "Proof. So."),
        ("latex", r"\def\abstractname{Summary}\begin{abstract}So \unskip.\end{abstract}", "Summary¶So."),
        ("latex", r"\def\etal{et al\onedot}Lee \etal say so, as Kim \etal.", "Lee et al. say so, as Kim et al."),
        ("docx", docx("<w:p><m:oMath><m:bar><m:e><m:t>x</m:t></m:e></m:bar></m:oMath></w:p>"), "x\u0332"),
        ("markdown", ":::note[Use **only** `main`]\nSo.\n:::", "Use only main¶So."),
        (
            "html",
            "<link rel=stylesheet href=a.css><p><b class=block>Ann</b><b>Chair</b><b class=ms-2>New",
            "Ann Chair New",
        ),
        ("srt", srt("Die Bundes-\nregierung, und nicht er."), "Die Bundesregierung, und nicht er."),
        (
            "srt",
            srt("The London-\nbased govern-\nment.", "A government."),
            "The London-based government. A government.",
        ),
        ("markdown", "Read.\n\n[license]: LICENSE\n[//]: (secret)\n[comment]: <not yet>", "Read."),
        ("rst", ":og:description: Some words.\n\nRead :doc:`../start`.", "Read [../start]."),
        ("markdown", "Pay $5 (CA$) or $7 (AU$).", "Pay $5 (CA$) or $7 (AU$)."),
        ("html", "<main><ol class=breadcrumb><li><a href=/>Home</a><li>Fees will rise</ol><p>So.", "So."),
        ("latex", r"trust \sep risk\hfill\break \figurename~1: \SI{5 +- 1}{m.s}", "trust, risk Figure 1: 5 ± 1 m s"),
        ("html", "<nav><ul class=nav><li><a href=#a data-toggle=tab>Staff</a></ul></nav><p id=a>Pay.", "Staff¶Pay."),
        ("markdown", "<sub>Made by Ann and friends.</sub>", "Made by Ann and friends."),
        ("srt", srt("Die U-\nBahn &amp; a&copy=2."), "Die U-Bahn & a&copy=2."),
        ("latex", r"\fbox{yes}\fbox{no}, un\fbox{do}", "yes no, undo"),
        ("latex", r"\chapter{A}a\footnote{x}\chapter{B}b\footnote{y}", "A¶a[1]¶B¶b[1]¶1. x¶1. y"),
        ("latex", r"\documentclass{article}\part{A}\part*{B}\end{document}", "Part I A¶B"),
        ("latex", r"\newcounter{r}[section]" + r"\section{A}\stepcounter{r}\thesection.\ther" * 2, "A¶1.1¶A¶2.1"),
        ("eml", mail(["\nSee", "Content-Disposition: attachment; filename=ATT00001.txt\n\nthis."]), "See¶this."),
        ("rst", r":class:`.Mail`, :any:`a\<b>`", "Mail, a<b>"),
        ("html", "<link rel=stylesheet href=a.css><p>Ann<b class='d-none d-md-block'>Chair</b>", "Ann Chair"),
        ("html", "<p><span style='float:left'>L’</span>homme<p><b style='float:left'>IJ</b>sland", "L’homme¶IJsland"),
        ("html", "<p>See page <span class=pageno>12</span> now.", "See page 12 now."),
        ("rst", "Run :bash:`clone <url>`, see :term:`it <word>`.", "Run clone <url>, see it."),
        ("srt", srt("Weder Ein-\nnoch Ausgang, und nicht er."), "Weder Ein- noch Ausgang, und nicht er."),
        ("srt", srt("<v Ann>We should</v>", "No, never."), "Ann: We should¶No, never."),
        (
            "html",
            "<p>(Table 1)<sup>11</sup>, (p = 0.03)<sup>4</sup>, (x + 1)<sup>4</sup>",
            "(Table 1)[11], (p = 0.03)[4], (x + 1)^4",
        ),
        ("html", "<p>Press <input type=submit value=Send> now.</p><input type=reset value=Clear>", "Press Send now."),
        ("rst", "See :ref:`the flags <FLAGS_<CONFIG>>` here.", "See the flags here."),
        ("latex", r"\def\s#1{\ifmmode^{#1}\else\(^{#1}\)\fi}0.3\s{**}, $b\s2$, 40\tnote{1}", "0.3**, b^{2}, 40[1]"),
        ("latex", r"\appendix\section{A}\label{a}\autoref{a}: $\log_2$8", "A¶Appendix A: \\log_2 8"),
        (
            "html",
            "<p>Like us<sup>6–8</sup>: <math><msub><mi>b</mi><mn>1</mn></msub><mi>Age</mi></math>",
            "Like us[6–8]: b_1 Age",
        ),
        (
            "html",
            "<p>The firm’s<sup>3</sup> <i>house</i>s<sup>1</sup>, 5 <i>k</i>m<sup>2</sup>",
            "The firm’s[3] houses[1], 5 km^2",
        ),
        ("rst", ".. confval:: wait\n   :default: 30", "wait¶Default: 30"),
        ("latex", r"\newcommand{\bad}{\llap{*}}\bad Who left?", "*Who left?"),
        (
            "srt",
            srt("Jag trodde att-", "-han kom -", "- och mötte-", "-Anna."),
            "Jag trodde att han kom och mötte Anna.",
        ),
        ("srt", srt("I was about to-", "-No, you weren't."), "I was about to-¶No, you weren't."),
    ],
)
def test_the_text(format, content, shown):
    assert read_one(content, format).text.replace("\n\n", "¶") == shown


@pytest.mark.parametrize(
    "tex, name", [(r"\sisetup{round-mode=places}\num{0.876}", "round-mode"), (r"\citetalias{a}", "alias")]
)
def test_what_only_latex_could_print_gets_a_warning(tex, name, caplog):
    read_one(tex, "latex")
    assert name in caplog.text


def test_excels_escapes_are_undone_once():
    with zipfile.ZipFile(io.BytesIO(xlsx([["text"], ["x"]]))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    sheet, types = "xl/worksheets/sheet1.xml", "[Content_Types].xml"
    parts[sheet] = parts[sheet].replace('"inlineStr"><is><t>x</t></is>', '"s"><v>0</v>')
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>a_x005F_x000D_b</t></si></sst>'
    shared = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    parts[types] = parts[types].replace("</Types>", shared)
    assert read_one(zipped(parts), "xlsx").text == "a_x000D_b"


def test_a_partitions_folders_are_columns(tmp_path):
    (folder := tmp_path / "lang=de" / "town=Bad%20Ems").mkdir(parents=True)
    (folder / "part-0.parquet").write_bytes(parquet({"text": ["Gut."]}))
    (document,) = rsttools.read(folder / "part-0.parquet")
    assert document.meta == {"lang": "de", "town": "Bad Ems"}


def test_a_closed_stderr_stops_nothing():
    assert (
        run("sh", "-c", "rst-convert --from html --to text 2>&-", stdin="<nav>Home</nav><p>Text.").stdout.strip()
        == "Text."
    )


@pytest.mark.parametrize(
    "first",
    [
        r"\begin{table}\caption{A}\end{table}\begin{table}\ContinuedFloat\caption{A}\end{table}",
        r"\begin{longtable}{l}x\end{longtable}",
        r"\begin{longtable}{l}\caption{A}\\\endfirsthead\caption[]{A}\\\endhead x\end{longtable}",
    ],
)
def test_one_table_counts_once(first):
    assert "See 2." in read_one(first + r"\begin{table}\caption{B}\label{b}\end{table} See \ref{b}.", "latex").text


@pytest.mark.parametrize(
    "plain",
    [
        "Hi Ann,Our long-term plan is good 👍",
        "Hi Ann, Our long-term plan is *good* 👍",
        "Hi Ann, <br> Our long-term plan is good 👍",
        "Hi Ann, Our long- term plan is good 👍",
        "Hi Ann, Our long-term plan is good ??",
        "[Firm logo] Hi Ann, Our long-term plan is good 👍",
    ],
)
def test_a_plain_version_that_a_program_mangled_is_not_read(plain):
    versions = {"plain": plain, "html": "<img alt='Firm logo'>Hi Ann,<br>Our long-term plan is <b>good</b> 👍"}
    parts = "".join(f"--B\nContent-Type: text/{kind}; charset=utf-8\n\n{body}\n" for kind, body in versions.items())
    message = f"Content-Type: multipart/alternative; boundary=B\n\n{parts}--B--\n"
    assert read_one(message, "eml").text == "Hi Ann, Our long-term plan is good 👍"


def test_a_quoted_cell_may_start_with_a_quote_and_a_tab():
    content = 'id\ttext\tm\na\t"""\t""""b\nc"\tz\nd\t"e\nf"\tz\n'
    assert [document.text for document in read_items(content, "csv")] == ['"\t""b\nc', "e\nf"]


def test_tabbed_lines_that_may_be_one_row_get_a_warning(caplog):
    assert len(list(read_items('id\ttext\tm\na\t"b\tc\nd\te"\tz\n', "csv"))) == 2
    assert "could make one row" in caplog.text


def test_mysts_comments_are_quoted(caplog):
    assert read_one("(top)=\n# A\n\n% of staff", "markdown").text == "A" and "“% of staff”" in caplog.text


def test_a_quote_that_only_the_html_marks():
    parts = "--B\n\nShall we?\n\nYes.\n--B\nContent-Type: text/html\n\n<blockquote>Shall we?</blockquote>Yes.\n--B--\n"
    document = read_one(f"Content-Type: multipart/alternative; boundary=B\n\n{parts}", "eml")
    assert [document.text[block.start : block.end] for block in document.blocks if block.kind == "quote"] == [
        "Shall we?"
    ]


def test_a_formula_that_was_never_worked_out_is_no_zero(caplog):
    with zipfile.ZipFile(io.BytesIO(xlsx([["text"], ["=A3"], ["So."]]))) as book:
        parts = {
            name: re.sub("</f><v ?(?:/>|></v>)", "</f><v>0</v>", book.read(name).decode()) for name in book.namelist()
        }
    assert "<v>0</v>" in parts["xl/worksheets/sheet1.xml"]
    assert read_one(zipped(parts), "xlsx").text == "So." and "no saved value" in caplog.text


def test_an_empty_number_format_hides_nothing():
    book = Workbook()
    book.active.append(["text"])
    book.active.append([17])
    book.active["A2"].number_format = ""
    book.save(content := io.BytesIO())
    assert read_one(content.getvalue(), "xlsx").text == "17"


def test_part_of_a_cell_may_be_in_the_font_symbol():
    micro = TextBlock(InlineFont(rFont="Symbol"), "m")
    assert read_one(xlsx([["text"], [CellRichText("Take 5 ", micro, "g.")]]), "xlsx").text == "Take 5 μg."


@pytest.mark.parametrize(
    "html",
    [
        "<pre>我们星期一决定关闭旧桥一年。司机必须走另一条路。</pre>",
        "<pre>हमने सोमवार को पुराना पुल बंद किया। चालकों को दूसरे रास्ते से जाना होगा।</pre>",
        "<table><tr><td>记者<td>您为什么要写这本书？<tr><td>作者<td>因为我想记录家乡的故事。</table>",
        "<div class=tip><table summary=Tip><tr><td rowspan=2><img alt=[Tip]><th>Tip<tr><td><p>Copy it.</table></div>",
        "<pre class=moz-signature>-- \nBob Lee\nSupport</pre>",
        "<pre class=wp-block-verse>The tide comes\nin at last</pre>",
        "<table><tr><td epub:type=z3998:persona>Ann<td>Here.<tr><td epub:type=z3998:persona>Bob<td>Good.</table>",
    ],
)
def test_prose_that_looks_like_an_aside(html):
    assert {block.kind for block in read_one(html, "html").blocks} == {"paragraph"}


def test_a_headers_charset_is_read_as_on_the_web():
    assert read_one("Subject: =?gb2312?B?1uzpRrv5?=\n\nHello.", "eml").meta["subject"] == "朱镕基"


def test_a_format_may_type_its_decimal_point():
    assert number_formats.number(123456, '0\\.0,"万"') == "12.3456万"


@pytest.mark.parametrize(
    ("lines", "cut", "expected"),
    [
        (["국내 확", "진자는 많은", "편이다"], ["국내 확"], "국내 확진자는 많은 편이다"),
        (["학생은 많고 학", "생은 적은", "편이다"], [], "학생은 많고 학생은 적은 편이다"),
        (["See https://", "CRAN.", "R-project.org/doc now."], [], "See https://CRAN.R-project.org/doc now."),
        (["Write to ann@", "example.org now."], [], "Write to ann@example.org now."),
        (["Der Haus-", "bau und nicht Haus-Bau"], [], "Der Hausbau und nicht Haus-Bau"),
        (["Die Komma-", "Liste als Kommaliste"], [], "Die Komma-Liste als Kommaliste"),
        (["section 12(3)", "(a) of it"], [], "section 12(3)(a) of it"),
        (["ระดับ", "ปริญญาตรี"], [], "ระดับปริญญาตรี"),
    ],
)
def test_a_line_may_end_inside_a_word_with_no_hyphen(lines, cut, expected):
    assert "".join(Spelling(lines, cut=cut).joined(lines)) == expected


def test_arabic_whose_stretched_words_repeat_a_letter_is_misspelt():
    def lines(text):
        return [SimpleNamespace(text=text)] * 5

    assert misspelt_arabic(lines("ذهب الطووولب إلى المدرسة")) == ["الطووولب"] * 5
    assert not misspelt_arabic(lines("ذهب الطـــالب إلى المدرسة"))


def test_what_a_notebook_prints_is_an_aside():
    frame = "<div><table><tr><th>a<tr><td>1</table><p>9 rows × 1 columns</p></div>"
    outputs = [{"data": {"text/html": frame}}, {"name": "stdout", "text": "1/2 \b\b\b\b2/2"}]
    document = read_one(json.dumps({"cells": [{"cell_type": "code", "source": "", "outputs": outputs}]}), "ipynb")
    assert [block.kind for block in document.blocks] == ["table", "caption", "code"]
    assert document.text.endswith("columns\n\n2/2")


def test_words_legal_numbers_keep_their_zero_and_may_count_on():
    levels = '<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="upperRoman"/><w:lvlText w:val="%1"/></w:lvl>'
    levels += '<w:lvl w:ilvl="1"><w:numFmt w:val="decimalZero"/><w:lvlRestart w:val="0"/><w:isLgl/>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}<w:lvlText w:val="%1.%2"/></w:lvl></w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    item = (
        '<w:p><w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr></w:pPr><w:r><w:t>x</w:t></w:r></w:p>'
    )
    document = read_one(docx("".join(map(item.format, "0101")), numbering=numbering), "docx")
    assert document.text.split()[::2] == ["I", "1.01", "II", "2.02"]


def test_words_formulae_keep_their_alphabets():
    letters = (f'<m:r><m:rPr><m:scr m:val="{name}"/></m:rPr><m:t>R</m:t></m:r>' for name in ("double-struck", "roman"))
    assert read_one(docx(f"<w:p><m:oMath>{''.join(letters)}</m:oMath></w:p>"), "docx").text == "ℝR"


def test_a_cell_with_an_error_gets_a_warning(caplog):
    read_one(xlsx([["text"], ["#NAME?"]]), "xlsx")
    assert "the error #NAME?" in caplog.text


def test_the_words_of_a_redefined_title_get_a_warning(caplog):
    read_one(r"\renewcommand\maketitle{\@title\par Made for the board}\begin{document}So.\end{document}", "latex")
    assert "Made for the board" in caplog.text


def test_an_icon_in_a_sentence_is_quoted_by_its_title(caplog):
    read_one("<p>Press the <svg><title>gear</title><path d='M0 0'/></svg> key.", "html")
    assert "the image “gear”" in caplog.text


def test_text_with_many_control_characters_is_read_unless_it_looks_like_utf_16():
    assert read_one("Ring \a\a\a twice. " * 20, "text").text.count("\a") == 60
    [refusal] = read_items(("Достопримечательности " * 9).encode("utf-16-le"), "text")
    assert "utf-16" in str(refusal)


def test_words_drop_capital_is_lowered_but_is_no_index():
    frame = '<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>'
    capital = f'<w:p>{frame}<w:r><w:rPr><w:position w:val="-12"/></w:rPr><w:t>O</w:t></w:r></w:p>'
    assert read_one(docx(f"{capital}<w:p><w:r><w:t>nce more.</w:t></w:r></w:p>"), "docx").text == "Once more."


def test_a_word_style_with_no_id_styles_nothing():
    styles = '<w:style><w:rPr><w:sz w:val="2"/></w:rPr></w:style>'
    assert read_one(docx("<w:p><w:r><w:t>Seen.</w:t></w:r></w:p>", styles=styles), "docx").text == "Seen."


def test_a_later_part_of_a_split_message_is_refused():
    [refusal] = read_items("Content-Type: message/partial; id=a; number=2\n\nQUJD", "eml")
    assert "split message" in str(refusal)


def test_a_workbooks_styles_may_come_in_two_forms():
    with zipfile.ZipFile(io.BytesIO(xlsx([["text", "day"], ["It rains.", date(2024, 5, 1)]]))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    forms = r"<AlternateContent><Choice>\g<0></Choice><Fallback>\g<0></Fallback></AlternateContent>"
    parts["xl/styles.xml"] = re.sub("<font>.*?</font>|<xf [^<>]*/>", forms, parts["xl/styles.xml"])
    assert read_one(zipped(parts), "xlsx").meta == {"day": "2024-05-01"}


def test_words_page_break_ends_a_paragraph():
    body = '<w:p><w:r><w:t>Menu</w:t><w:br w:type="page"/><w:t>Tea</w:t></w:r></w:p>'
    assert read_one(docx(body), "docx").text == "Menu\n\nTea"


@pytest.mark.parametrize(("style", "kind"), [("FigureCaption", "caption"), ("Long Quote", "quote")])
def test_a_templates_style_is_known_by_its_name(style, kind):
    body = f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>Bees.</w:t></w:r></w:p>'
    assert read_one(docx(body), "docx").blocks[0].kind == kind


def test_cells_that_are_columns_of_labels_and_figures_are_a_table():
    page = f"<table><tr><td>{'<p>Income from rent' * 9}<td>{'<p>12' * 9}</table>"
    assert [block.kind for block in read_one(page, "html").blocks] == ["table"]


def test_an_older_books_table_of_contents_is_left_out():
    items = "".join(f'<item id="{id}" href="{id}.html" media-type="text/html"/><itemref idref="{id}"/>' for id in "ta")
    parts = {"book/p.opf": f'<package>{items}<reference type="toc" href="t.html"/></package>'}
    parts |= {"book/t.html": "<h1>Contents</h1><p><a href=a.html>Bees</a>", "book/a.html": "<h1>Bees</h1>"}
    assert read_one(epub("", **parts), "epub").text == "Bees"


def numbered(label, *paragraphs, format='<w:numFmt w:val="decimal"/>'):
    """Each paragraph is its further properties and its words."""
    level = f'<w:lvl w:ilvl="0"><w:start w:val="1"/>{format}<w:lvlText w:val="{label}"/></w:lvl>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{level}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    item = '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr>{}</w:pPr><w:r><w:t>{}</w:t></w:r></w:p>'
    body = "".join(item.format(*own) for own in paragraphs) + "<w:p><w:r><w:t>End</w:t></w:r></w:p>"
    return read_one(docx(body, numbering=numbering), "docx").text.split("\n\n")


def test_words_numbers_in_contracts():
    separator = "<w:rPr><w:specVanish/></w:rPr>"
    assert numbered("%1.", ("", "A"), ("<w:sectPr/>", ""), (separator, "Law: ")) == ["1. A", "2. Law: End"]
    assert numbered("Schedule %1", ("", "")) == ["Schedule 1", "End"]
    padded = '<w:AlternateContent><w:numFmt w:val="custom" w:format="001, 002, ..."/></w:AlternateContent>'
    assert numbered("[%1]", ("", "A"), format=padded) == ["[001] A", "End"]


@pytest.mark.parametrize(("code", "shown"), [("ADDIN ZOTERO_ITEM", "D[4]"), ("REF a", "D^4"), ("SET a 4", "D")])
def test_a_fields_kind_says_what_its_result_is(code, shown):
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>4</w:t></w:r>'
    body = f"<w:p><w:r><w:t>D</w:t></w:r>{field('{', code, '|')}{raised}{field('}')}</w:p>"
    assert read_one(docx(body), "docx").text == shown


def test_opendocument_may_repeat_an_id():
    assert read_one(odt('<text:p xml:id="a">So.</text:p>' * 2), "odt").text == "So.\n\nSo."


@pytest.mark.parametrize("header", ["", "<thead><tr><th>Speaker<th>Text</thead>"])
def test_an_interviews_table_may_lack_stops_and_have_a_header(header):
    turns = "<tr><td>INT<td>so where did you grow up<tr><td>Ann<td>well we lived by the sea" * 2
    assert "table" not in [block.kind for block in read_one(f"<table>{header}{turns}</table>", "html").blocks]


def test_an_office_file_opens_no_dtd(tmp_path):
    (dtd := tmp_path / "own.dtd").write_text('<!ENTITY word "SECRET">')

    def read(words):
        with zipfile.ZipFile(io.BytesIO(odt(f"<text:p>{words}</text:p>"))) as archive:
            parts = {name: archive.read(name).decode() for name in archive.namelist()}
        parts["content.xml"] = f'<!DOCTYPE a SYSTEM "{dtd}">{parts["content.xml"]}'
        return read_items(zipped(parts), "odt")[0]

    assert read("So.").text == "So."
    for words in ("So &word;.", "So &word;.<a xmlns='relative'/>"):
        assert "'word' not defined" in str(read(words))


def test_a_struck_cell_keeps_the_runs_that_have_a_font_of_their_own():
    book = Workbook()
    for text in ("text", CellRichText("Denied. ", TextBlock(InlineFont(b=True), "Approved.")), "Old.", 5):
        book.active.append([text])
    for row in (2, 3, 4):
        book.active.cell(row, 1).font = Font(strike=True)
    book.save(saved := io.BytesIO())
    assert read_one(saved.getvalue(), "xlsx").text == "Approved."


def test_a_workbook_with_a_password_is_called_so(tmp_path):
    (path := tmp_path / "pay.xlsx").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500))
    with pytest.raises(rsttools.RstError, match="has a password"):
        list(rsttools.read(path))


def test_a_short_reply_that_only_the_plain_version_has_is_quoted(caplog):
    asked = "Is it approved or not?"
    parts = [f"\nApproved.\n\n{asked}", f"Content-Type: text/html\n\n<p>Rejected.<p>{asked}"]
    read_one(mail(parts).replace("mixed", "alternative"), "eml")
    assert "also says: “Approved.”" in caplog.text


def test_excels_scripts_and_blanks_are_read_as_in_html():
    up, down = (InlineFont(vertAlign=way) for way in ("superscript", "subscript"))
    bold_up = InlineFont(vertAlign="superscript", b=True)
    runs = ["x", TextBlock(down, "i"), TextBlock(up, "2"), " n", TextBlock(up, "2"), "m 10", TextBlock(up, "1")]
    runs += [TextBlock(bold_up, "2"), " is ", TextBlock(InlineFont(u="single"), "   "), " now"]
    assert read_one(xlsx([["text"], [CellRichText(*runs)]]), "xlsx").text == "x_i^2 n^2 m 10^12 is ___ now"


def test_a_book_may_be_zipped_with_its_folder():
    with zipfile.ZipFile(io.BytesIO(epub("<p>So.</p>"))) as book:
        parts = {f"book/{name}": book.read(name) for name in book.namelist()}
    assert read_one(zipped({"book/mimetype": "application/epub+zip"} | parts), "epub").text == "So."


def test_a_text_that_its_comma_cut_is_an_error_though_the_last_cell_is_empty():
    cut, whole = read_items("id,text,stars\na,Good, but slow,\nb,Fine.,3,\n", "csv")
    assert "put quotes around" in str(cut)
    assert whole.text == "Fine."


@pytest.mark.parametrize("typed", [". So.", "[] So.", ") So."])
def test_the_signs_around_a_notes_own_number_go(typed):
    note = f"<text:note><text:note-body><text:p>{typed}</text:p></text:note-body></text:note>"
    assert read_one(odt(f"<text:p>Yes.{note}</text:p>"), "odt").text == "Yes.[1]\n\n1. So."
