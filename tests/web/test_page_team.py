import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_two_people_share_the_work_differ_and_settle_until_a_link_is_revoked(open_tab):
    owner = open_tab("spans", ["PER", "LOC"], ["Paris met Bo"])
    expect(owner.page.locator("#team-tab")).to_be_hidden()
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
    expect(owner.page.locator("#no-answers")).to_have_text("No answer matches.")

    owner.project.remove_annotator("ana")
    expect(ana.page.locator("#revoked")).to_be_visible()
    ana.press("a")
    expect(ana.page.locator(".view:visible")).to_have_count(0)
