"""Marks exactly where they were meant, by mouse, keyboard and touch."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

LABELS = ["PER", "LOC"]
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
CASES = [
    ("그는 서울에서 왔다", "서울에서", "서울"),
    ("سافر لباريس أمس", "لباريس", "باريس"),
    ("It cost USD50 then", "USD50", "USD"),
    ("Ask Mr.Smith now", "Mr.Smith", "Smith"),
    ("Dün İstanbul'da kaldı", "İstanbul'da", "İstanbul"),
    ("😀 Rene\u0301es hat", "Rene\u0301es", "Rene\u0301e"),
]
BOX_OF = """(text, part) => {
  const range = new Range(), walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  let at = text.textContent.indexOf(part), end = at + part.length;
  for (let node = walker.nextNode(); end > 0; node = walker.nextNode()) {
    if (0 <= at && at < node.length) range.setStart(node, at);
    if (end <= node.length) range.setEnd(node, end);
    at -= node.length, end -= node.length;
  }
  return range.getBoundingClientRect();
}"""


def box_of(tab, part):
    return tab.page.locator("#text").evaluate(BOX_OF, part)


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def marked(tab):
    return tab.page.locator("mark.span").all_text_contents()


def saved(tab, text, id="a"):
    return [(text[start:end], label) for start, end, label in tab.stored()[id]]


def mouse_drag(tab, start, end):
    tab.page.mouse.move(*start)
    tab.page.mouse.down()
    tab.page.mouse.move(*end, steps=4)
    tab.page.mouse.up()


def each_case(tab):
    for _ in CASES:
        text, word, name = CASES["abcdef".index(id := tab.id)]
        yield word, name
        expect(tab.page.locator("mark.span")).to_have_text([name])
        tab.send("Enter")
        assert [found for found, _ in saved(tab, text, id)] == [name]


def clear(tab):
    """Whatever the model has suggested meanwhile."""
    tab.press("Home", "Shift+End", "Delete", "Escape")


def test_a_drag_inside_a_word_marks_its_characters(open_tab):
    tab = open_tab("spans", LABELS, [text for text, _, _ in CASES])
    for _, name in each_case(tab):
        clear(tab)
        box = box_of(tab, name)
        mouse_drag(tab, (box["left"] + 1, middle(box)[1]), (box["right"] - 1, middle(box)[1]))


def test_keys_move_either_end_by_a_character(open_tab):
    tab = open_tab("spans", LABELS, [text for text, _, _ in CASES])
    for word, name in each_case(tab):
        clear(tab)
        is_arabic, (before, _, after) = word == "لباريس", word.partition(name)
        tab.press("Home", "ArrowLeft" if is_arabic else "ArrowRight")
        tab.press(*["ArrowRight"] * (word == "USD50"), "1")
        tab.press(*["Shift+Comma" if is_arabic else "Shift+Period"] * len(before), *[","] * len(after))


def test_a_finger_moves_either_end_by_its_grip(open_tab):
    tab = open_tab("spans", LABELS, [text for text, _, _ in CASES], **PHONE)
    for word, name in each_case(tab):
        clear(tab)
        whole, part = box_of(tab, word), box_of(tab, name)
        tab.page.touchscreen.tap(*middle(whole))
        x, y = middle(tab.page.locator(".grip").nth(int(word.startswith(name))).bounding_box())
        way = part["left"] - whole["left"] + part["right"] - whole["right"]
        tab.finger_drag((x, y), (x + way, y))


def test_two_entities_share_a_word_and_buttons_take_small_steps(open_tab):
    text = "It cost USD50 then"
    tab = open_tab("spans", ["CUR", "SUM"], [text], **PHONE)
    tab.word("USD50").tap()
    tab.button("Move the end left by a character").dblclick()
    tab.word("50").tap()
    tab.label("SUM").tap()
    tab.button("Move the start left by a character").tap()
    tab.send("Enter")
    assert saved(tab, text) == [("USD", "CUR"), ("50", "SUM")]


def test_a_name_leaves_out_a_possessive_a_full_stop_and_what_is_never_drawn(open_tab):
    text = "IBM'S lawyer quoted Malcolm X. So did John F. Kennedy in Oslo\u200f today"
    tab = open_tab("spans", LABELS, [text])
    tab.word("IBM").click()
    tab.drag(tab.word("Malcolm"), tab.word("X."))
    tab.drag(tab.word("John"), tab.word("Kennedy"))
    tab.page.locator(".word", has_text="Oslo").click()
    tab.send("Enter")
    assert [name for name, _ in saved(tab, text)] == ["IBM", "Malcolm X", "John F. Kennedy", "Oslo"]


def test_the_repeats_of_a_name_that_cuts_its_word_are_offered(open_tab):
    tab = open_tab("spans", LABELS, ["서울에서 부산까지, 다시 서울로"])
    tab.press("Home", "1", ",", ",", "o")
    expect(tab.page.locator("mark.span")).to_have_text(["서울", "서울"])


def test_a_tap_beside_or_above_a_mark_leaves_it_as_it_is(open_tab):
    text = "The German Foreign Ministry said so"
    tab = open_tab("spans", ["MISC", "ORG"], [text], **PHONE)
    tab.word("German").tap()
    tab.word("Foreign").tap()
    x, y = middle(tab.page.locator(".grip").last.bounding_box())
    tab.finger_drag((x, y), (x + box_of(tab, "Ministry")["width"], y))
    tab.label("ORG").tap()
    box = box_of(tab, "German")
    for above in 2, 8, 14:
        for across in range(4, int(box["width"]), 12):
            tab.page.touchscreen.tap(box["x"] + across, box["y"] - above)
    tab.send("Enter")
    assert saved(tab, text) == [("German", "MISC"), ("Foreign Ministry", "ORG")]


def test_a_slip_of_the_mouse_changes_no_mark_and_cuts_no_word(open_tab):
    tab = open_tab("spans", LABELS, ["Ana Maria Ruiz left Oslo"])
    tab.drag(tab.word("Ana"), tab.word("Ruiz"))
    for word, way in ("Maria", 7), ("Maria", -14), ("Oslo", 10):
        x, y = middle(box_of(tab, word))
        mouse_drag(tab, (x, y), (x + way, y))
    ana = box_of(tab, "Ana")
    mouse_drag(tab, (ana["right"] - 2, y), (ana["right"] + 12, y))
    tab.page.mouse.click(ana["x"] + 4, ana["y"] - 8)
    assert marked(tab) == ["Ana Maria Ruiz", "Oslo"]


def test_every_quick_press_on_a_tag_counts_and_all_tags_show(open_tab):
    tags = [f"TAG{number}" for number in range(17)]
    text = "big \u200b old\u200bred \u200f fish"
    tab = open_tab("tags", tags, [text], viewport={"width": 1280, "height": 800})
    for tag in tags:
        expect(tab.label(tag)).to_be_in_viewport(ratio=1)
    assert tab.page.locator(".word").all_text_contents() == ["big", "old", "red", "fish"]
    tab.label("TAG3").click(click_count=3)
    tab.label("TAG16").click()
    tab.send("Enter")
    assert tab.stored() == {"a": ["TAG3", "TAG3", "TAG3", "TAG16"]}
    assert tab.project.answers()["a"].ranges is None
