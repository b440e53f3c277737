"""The page's form for `find`."""

import pytest
from test_page import Page, browser, relay  # noqa: F401 (fixtures)

pytestmark = pytest.mark.plain_build


@pytest.mark.parametrize("width", [1280, 360])
def test_finds_and_opens_a_request(browser, relay, width):  # noqa: F811
    page = Page(browser, relay.url, width)

    def find(values):
        page["find-values"].clear()
        page["find-values"].send_keys(values)
        page["find-button"].click()
        page.wait(lambda: page["find-note"].text != "Searching.")
        return page["found"].find_elements("tag name", "a")

    browser.find_element("tag name", "summary").click()
    assert find("0.5 <b>bold</b>") == []
    assert page.errors() == {
        "find-error": 'values has "b>bold</b>", which is no finite real number'
    }
    assert find("0.34, 0.13")
    assert "too few to rule out chance" in page["find-note"].text
    page.shoot(f"find-doubt-{width}")
    page["find-seed"].send_keys("42")
    links = find("tensor([[ 0.1940,  2.1614]], device='cuda:0')")
    assert (page.errors(), page["find-note"].text) == ({}, "")
    links[0].click()
    page.wait(lambda: page["description"].text.startswith("float32 [1, 2]"))
    assert page.request()["engine"] == "torch-cuda"
    assert page.table("elements")[1][1:] == ["0.1940188", "2.1613736"]
    assert page.run("return document.documentElement.scrollWidth") <= width
    page.shoot(f"find-{width}")
