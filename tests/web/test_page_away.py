import pytest
from playwright.sync_api import expect

from dreamlabel import Project

pytestmark = pytest.mark.browser

LABELS = ["spam", "ham"]
TEXTS = ["Win a prize", "Lunch at noon?", "Cheap pills", "See you soon"]


def test_an_answer_outlasts_its_tab_and_goes_only_to_its_own_project_and_person(open_tab, tmp_path):
    tab = open_tab("classify", LABELS, TEXTS)
    site, project, first = tab.site, tab.project, tab.id
    ana = project.add_annotator("ana")
    site.stop()
    expect(tab.page.locator("#unreachable")).to_contain_text("not answering")
    tab.press("2")
    expect(tab.page.locator("#unreachable")).to_contain_text("keeps your answer")

    (tmp_path / "elsewhere").mkdir()
    with Project.create(
        tmp_path / "elsewhere/notes", task="classify", labels=LABELS, encoder="offline"
    ) as twin:
        twin.add([{"id": id, "text": "Another text " + id} for id in "abcd"])
        site.start(twin)
        expect(tab.page.locator("#revoked")).to_contain_text("another project")
        tab.page.close()
        tab.another().page.close()
        assert twin.answers() == {}
        site.stop()

    site.start(project)
    tab.another(ana).page.close()
    assert tab.stored() == {}
    tab = tab.another()
    expect(tab.page.locator("#message")).to_contain_text(f"ID {first} is now saved")
    assert (tab.stored(), tab.id != first) == ({first: "ham"}, True)
    assert tab.page.evaluate("localStorage.length") == 0


def test_an_answer_whose_reply_was_lost_is_stored_once_through_a_reload(open_tab):
    tab = open_tab("classify", LABELS, TEXTS)
    first, sent = tab.id, []
    tab.page.on("request", lambda request: request.post_data and sent.append(request.post_data))
    tab.page.route("**/api/answer", lambda route: (route.fetch(), route.abort()))
    tab.press("1")
    expect(tab.page.locator("#unreachable")).to_contain_text("Not saved yet")
    tab.press("2", "s")
    assert tab.id == first
    expect(tab.label("spam")).to_have_attribute("aria-pressed", "true")
    tab.page.unroute_all(behavior="wait")
    expect(tab.question).not_to_have_attribute("data-id", first)
    expect(tab.page.locator("#unreachable")).to_be_hidden()
    assert len(sent) > 1
    assert len(set(sent)) == 1

    second = tab.id
    tab.page.route("**/api/answer", lambda route: (route.fetch(), route.abort()))
    tab.press("2")
    expect(tab.page.locator("#unreachable")).to_contain_text("Not saved yet")
    tab.page.goto("about:blank")
    tab.page.unroute_all(behavior="ignoreErrors")
    tab.page.goto(tab.site.url)
    expect(tab.page.locator("#message")).to_contain_text("is now saved")
    assert tab.stored() == {first: "spam", second: "ham"}
    assert [event["kind"] for id in (first, second) for event in tab.history(id)] == ["answer", "answer"]


def test_a_failing_proxy_is_waited_out_but_a_bug_does_not_lock_the_page(open_tab):
    tab = open_tab("classify", LABELS, TEXTS)
    first, statuses = tab.id, [502, 500]
    tab.page.route(
        "**/api/answer", lambda route: route.fulfill(status=statuses.pop(0), json={"error": "it broke."})
    )
    tab.press("1")
    expect(tab.page.locator("#message")).to_contain_text("It broke")
    assert (statuses, tab.id) == ([], first)
    tab.page.unroute_all(behavior="wait")
    tab.send("2")
    assert tab.stored() == {first: "ham"}
