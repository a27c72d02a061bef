"""The page in Chromium, by keys and by mouse. Each step is checked against the file on disk."""

import pytest
from selenium.webdriver import ActionChains, Keys

import rsttools
from experiments.browser import wait_for_editor
from rsttools.core.document import Document
from rsttools.core.work import is_finished
from tests.editor.test_edits import RELATIONS, drawn, make, tree
from tests.editor.test_server import saved
from tests.support import ROOT

pytestmark = pytest.mark.slow


class Page:
    def __init__(self, browser, client, path):
        self.browser, self.path = browser, path
        browser.get(client.address)
        wait_for_editor(browser)

    def do(self, actions):
        actions(ActionChains(self.browser, duration=0)).perform()
        wait_for_editor(self.browser)
        return self

    def press(self, *keys):
        return self.do(lambda chain: chain.send_keys(*keys))

    def hold(self, modifier, *keys):
        return self.do(lambda chain: chain.key_down(modifier).send_keys(*keys).key_up(modifier))

    def shift(self, *keys):
        return self.hold(Keys.SHIFT, *keys)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def unit(self, first, last=None):
        return self.find(
            f'.chip[data-first="{first - 1}"][data-last="{last - 1}"]'
            if last
            else f'.row[data-first="{first - 1}"] .number'
        )

    def word(self, edu, index):
        return self.find(f'.row[data-first="{edu - 1}"] .word:nth-child({index})')

    def click(self, target):
        if isinstance(target, str):
            target = self.browser.find_element(
                "xpath", f'//button[text()="{target}"] | //*[@role="option"][bdi="{target}"]'
            )
        return self.do(lambda chain: chain.click(target))

    @property
    def tree(self):
        return drawn(saved(self.path))


@pytest.fixture
def open_page(browser, start_editor, tmp_path):
    def open_page(document):
        rsttools.write(document, tmp_path / "doc.json")
        return Page(browser, start_editor(tmp_path / "doc.json", "--no-model"), tmp_path / "doc.json")

    yield open_page
    # A refused edit is logged as a failed request, and anything else is a fault.
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


def test_building_and_changing_a_tree_by_keys(open_page):
    page = open_page(tree("1 2 3 4"))
    assert page.press(Keys.DOWN, "lis", Keys.ENTER, ".", "list", Keys.ENTER).tree == "(NN:list 1 2 3) 4"
    assert page.find("#left").text == "1 of 3 relations left"
    assert page.press(".", "x", Keys.ENTER).shift("N").tree == "(SN:x (NN:list 1 2 3) 4)"
    assert (page.find("#left").text, page.find("#saved").text) == ("Finished", "Saved")
    assert page.press(Keys.DOWN).shift("L").press(Keys.ENTER).tree == "(NN:list 1 2 3 4)"
    assert page.press(Keys.DOWN).shift("A").press(Keys.ENTER, "y", Keys.ENTER).tree == "(NN:list 1 2 (NS:y 3 4))"
    assert page.press(Keys.UP).shift("S").press(Keys.ENTER).tree == "(NN:list 1 2 (NS:y (NN? 3 4) 5))"
    assert (
        page.press(Keys.UP, Keys.LEFT).shift("M").press(Keys.UP, Keys.ENTER).tree == "(NN:list 1 2 (NS:y 3 (NN 4 5)))"
    )
    assert page.press(Keys.DOWN).shift("J").tree == "(NN:list 1 2 (NS:y 3 4))"
    assert page.shift("D").tree == "(NN:list 1 2 3) 4"
    assert page.press(Keys.UP * 4).shift(Keys.DOWN, "G").tree == "(NN:list 1 (NN:list 2 3)) 4"
    page.shift("C").press("Not sure", Keys.ENTER)
    assert saved(page.path).tree.children[0].children[1].author.comment == "Not sure"

    page.browser.refresh()
    wait_for_editor(page.browser)
    assert page.hold(Keys.CONTROL, "zzz").tree == "(NN:list 1 2 (NS:y 3 4))"
    assert page.hold(Keys.CONTROL, "y").tree == "(NN:list 1 2 3) 4"
    assert "Swap nucleus and satellite" in page.press("?").find("#help").text


def test_editing_and_marking_by_mouse(open_page):
    page = open_page(tree("(NS:x? (NS:y 1 2) (NN:list 3 4))"))
    assert ["unchecked" in page.unit(1, last).get_attribute("class") for last in (4, 2)] == [True, False]
    assert page.click("Accept").click(page.unit(1, 2)).click("↓ nucleus last").tree == "(NS:x (SN:y 1 2) (NN:list 3 4))"
    page.do(lambda chain: chain.drag_and_drop(page.unit(4), page.unit(1)))
    assert "would cross an accepted relation" in page.find("#notice").text
    assert page.do(lambda chain: chain.drag_and_drop(page.unit(4), page.unit(3))).tree == "(NS:x (SN:y 1 2) (NS 3 4))"
    assert page.click(page.find("#label")).click("z").tree == "(NS:x (SN:y 1 2) (NS:z 3 4))"
    page.click("Signal").click(page.word(4, 2)).click(page.find("#finish")).click("dm")
    page.click(page.unit(4)).click("Edge").click(page.unit(1, 2)).click("x")
    document = saved(page.path)
    assert [(s.source, document.text[slice(*s.tokens[0])], s.author.checked_by) for s in document.signals] == [
        ((3, 3), "and", "ada")
    ]
    assert [edge[:3] for edge in document.secondary_edges] == [((3, 3), (0, 1), "x")]
    assert not saved(page.click("Remove").path).secondary_edges

    assert saved(page.do(lambda chain: chain.double_click(page.word(1, 2))).path).edus[:2] == ["w0", "and more."]
    page.click(page.unit(1)).click("Merge").click(page.unit(1, 4)).click(page.find('.split-here[data-after="0"]'))
    assert page.tree == "(NS:x 1 (NN 2 (NS:z 3 4)))" and "removed 1 accepted relation" in page.find("#notice").text
    assert not page.click("Undo").click(page.unit(3, 4)).click("Fold").unit(4).is_displayed()
    assert page.press("/", "W3").unit(4).is_displayed() and page.find("#found").text == "1 of 1"


def test_a_change_in_another_tab_is_shown_and_not_overwritten(open_page):
    page = open_page(tree("(NS:x 1 2)"))
    rsttools.write(tree("(NS:z 1 2)"), page.path)
    assert page.shift("N").tree == "(NS:z 1 2)"
    assert "was not made" in page.find("#notice").text and page.find("#label").text == "z"
    page.shift("C").press("Not sure")
    rsttools.write(tree("(NS:y 1 2)"), page.path)
    assert page.press(Keys.ENTER).find("#comment").get_property("value") == "Not sure"
    assert saved(page.shift("C").press(Keys.ENTER).path).tree.author.comment == "Not sure"


def test_a_fold_opens_for_a_target_and_search_takes_any_spelling(open_page):
    edus = ["It isn’t late,", "the cafe\u0301 is open,", "so come."]
    page = open_page(tree("(NS:x 1 (NS:y 2 3))"))
    assert not page.press(" ").unit(3).is_displayed() and page.shift("M").unit(3).is_displayed()
    rsttools.write(Document.from_edus("doc", edus).with_relations(declared=RELATIONS), page.path)
    page.press(Keys.ENTER)
    assert page.press("/", "isn't").find("#found").text == "1 of 1"
    assert page.press(Keys.ESCAPE, "/", "café").find("#found").text == "1 of 1"


def test_users_text_stays_text_in_any_script(open_page):
    edus = ["😀 این یک جمله است", "<img src=x> که راست به چپ نوشته شده", "蜜蜂飞"]
    page = open_page(Document.from_edus("<b>id", edus).with_relations(declared=[("<i>", "rst"), *RELATIONS]))
    assert [edu.text for edu in page.browser.find_elements("css selector", ".edu")] == edus
    page.click(page.unit(1, 2)).click(page.find("#label")).click("<i>")
    assert page.unit(1, 2).location["x"] > page.word(1, 1).location["x"]
    assert not page.browser.find_elements("css selector", "img, i, h1 b")
    assert saved(page.do(lambda chain: chain.double_click(page.word(3, 3))).path).edus[2:] == ["蜜蜂", "飞"]
    controls = page.browser.find_elements("css selector", "button, input, textarea, progress")
    assert all(control.accessible_name for control in controls if control.is_displayed())


def test_checking_drafts_with_the_model(browser, start_editor, tmp_path):
    page = Page(
        browser, start_editor(ROOT / "examples/texts", "-o", tmp_path, "--model", "en-fast"), tmp_path / "bees.json"
    )
    draft = saved(page.path).tree
    assert page.find("#meaning").text and page.find("#diagram .label").text == draft.label
    assert saved(page.press("7").path).tree.children[0].span != draft.children[0].span
    second = page.find('[aria-keyshortcuts="2"] bdi').text
    assert saved(page.press("2").path).tree.label == second
    page.press(Keys.ENTER).shift(Keys.ENTER).hold(Keys.CONTROL, Keys.ENTER).press(
        Keys.ENTER * len(saved(page.path).edus)
    )
    assert is_finished(saved(page.path))
    assert page.press("]").find("#title").text == "bread"
    assert page.shift("O").find("#documents-summary").text == "1 of 3 documents finished"


def test_adjudicating_with_one_key_a_disagreement(browser, start_editor, tmp_path):
    first = tree("(NS:x (NS:y 1 2) (NS:z 3 4))")
    second = make(tree("(NS:x 1 (NN:list 2 (NS:z 3 4)))"), "split_edu", offset=3)
    for name, document in (("ann", first), ("bo", second)):
        rsttools.write(document, tmp_path / name / "doc.json")
    client = start_editor("--adjudicate", tmp_path / "ann", tmp_path / "bo", "-o", tmp_path / "final")
    page = Page(browser, client, tmp_path / "final/doc.json")
    assert [who.text for who in browser.find_elements("css selector", ".who")] == ["ann", "bo"]
    assert "Settle the boundaries first" in page.shift("N").find("#notice").text
    assert page.press("1").tree == "(NS:x (NN 1 2) (NS:z 3 4))"
    assert page.find(".badge").text == "Disputed" and page.unit(1, 2).text == "disputed"
    assert page.press("22").tree == "(NS:x 1 (NN:list 2 (NS:z 3 4)))" and page.find("#left").text == "Finished"
