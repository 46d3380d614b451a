import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_two_people_share_the_work_differ_and_settle_until_a_link_is_revoked(open_tab):
    owner = open_tab("spans", ["PER", "LOC"], ["Paris met Bo"])
    ana = owner.another(owner.project.add_annotator("ana"))
    expect(ana.page.locator("#annotator")).to_have_text("You are ana")
    expect(ana.page.locator("#waiting")).to_be_visible()
    expect(ana.page.locator("#done")).to_be_hidden()

    owner.press("p")
    owner.page.get_by_label("Given a second opinion").fill("100")
    owner.send("Enter")
    owner.press("Escape", "Home", "1", "End", "1")
    owner.send("Enter")
    expect(ana.page.locator("#second-opinion")).to_be_visible()
    expect(ana.page.locator("mark")).to_have_count(0)
    ana.press("Home", "2", "End", "1")
    ana.send("Enter")

    owner.press("t")
    expect(owner.page.locator("#agreement tbody td")).to_have_text(["1", "50%"])
    assert sorted(owner.page.locator("#people tbody th").all_inner_texts()) == ["ana", "owner (you)"]
    expect(owner.entries).to_be_focused()
    owner.open_entry()
    expect(owner.page.locator("#opinions .who")).to_have_text(["owner", "ana"])
    expect(owner.page.locator("#opinions .pair")).to_have_text(["ParisPER", "ParisLOC"])
    expect(owner.page.locator("#opinions .use")).to_have_text(["UseM", "✓ In use"])
    owner.press("m")
    owner.send("Enter")
    expect(owner.page.locator("#message")).to_contain_text("last dispute")
    assert owner.stored() == {"a": [(0, 5, "PER"), (10, 12, "PER")]}
    owner.page.reload()
    expect(owner.page.locator("#dispute-state")).to_contain_text("none to settle")

    owner.press("a")
    expect(owner.entries).to_have_count(1)
    owner.page.get_by_label("Annotator").select_option("ana")
    expect(owner.page.locator("#answer-state")).to_have_text("No answer matches.")

    owner.project.remove_annotator("ana")
    expect(ana.page.locator("#revoked")).to_be_visible()
    ana.press("a")
    expect(ana.page.locator(".view:visible")).to_have_count(0)


def test_the_open_view_follows_colleagues_and_the_last_ones_leaving_frees_their_question(open_tab, check):
    owner = open_tab("classify", ["spam", "ham"], ["Win a prize", "Lunch?"], permissions=["clipboard-read"])
    page, own = owner.page, owner.id
    owner.button("Team").click()
    page.get_by_label("Name of a new colleague").fill("ana")
    owner.press("Enter")
    owner.button("Copy link for ana").click()
    link = page.evaluate("navigator.clipboard.readText()")
    ana = owner.another(link.split("/")[-2])
    assert ana.page.url == link and ana.id != own

    owner.project.answer(own, "spam")
    late = {"id": own, "value": "ham", "seconds": 1, "request": "late"}
    late["ranges"] = owner.get("card", id=own)["ranges"]
    assert owner.context.request.post(f"{link}api/answer", data=late).ok
    expect(owner.entries).to_have_count(1)
    expect(page.locator("#people tbody th")).to_have_text(["owner (you)", "ana"])
    check(owner, "#links li")

    held = ana.id
    owner.button("Remove ana").click()
    owner.button("Remove").click()
    expect(page.locator("#links li")).to_have_count(0)
    assert owner.get("screen")["question"]["id"] == held
    page.reload()
    expect(owner.entries).to_have_count(1)
    ana.page.reload()
    expect(ana.page.get_by_role("heading")).to_have_text("This link does not work")
    check(ana, "main")


@pytest.mark.parametrize(
    ("view", "filled"),
    [("Team", "#people table"), ("Answers", ".entry"), ("Progress", "#settings"), ("Import", "#imports li")],
)
def test_a_view_that_was_opened_while_the_server_was_away_fills_when_it_is_back(open_tab, view, filled):
    tab = open_tab(
        "classify", ["spam", "ham"], ["Win", "Lunch?"], lambda project: project.answer("a", "spam")
    )
    tab.site.stop()
    tab.button(view).click()
    expect(tab.page.locator("#unreachable")).to_be_visible()
    tab.site.start(tab.project)
    tab.page.locator(f".view:visible {filled}").first.wait_for()
    expect(tab.page.locator(".banner:visible")).to_have_count(0)
