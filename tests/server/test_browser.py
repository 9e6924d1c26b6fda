"""The page, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from sample_documents import column, make_pdf
from slqa.server import limits
from slqa.server.guard import Access

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if found is None:
        pytest.skip("needs Chromium on PATH")
    expect.set_options(timeout=45_000)
    with sync_playwright() as playwright:
        # No name resolves, so the browser's own services reach nothing.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=found, args=["--disable-gpu", "--no-proxy-server", offline]
        )
        yield browser.new_context()
        browser.close()


@pytest.fixture
def page(browser):
    """A test fails if a script breaks, an alert opens, or the page's policy blocks anything."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(45_000)
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
    yield page
    page.close()
    assert not faults


def visit(page, client, source):
    page.goto(str(client.base_url))
    expect(page.get_by_role("radio", name="Index")).to_be_checked()
    page.get_by_role("radio", name=source).check()


def ask(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")


def test_pasted_text_is_marked_exactly_and_stays_text(page, client):
    text, question = f"😀😀 Ana won. {SCRIPT} 😀 Bo lost.", f"Who won? {SCRIPT}"
    expected = client.post("/page/ask", json={"question": question, "text": text}).json()["answers"]
    visit(page, client, "Text")
    page.get_by_role("textbox", name="Text to read").fill(text)
    ask(page, question)
    expect(page.locator(".answer mark")).to_have_text(
        [text[a["start"] : a["end"]] for a in expected]
    )
    expect(page.locator(".answer blockquote")).to_have_text([text] * 3)
    expect(page.locator(".score b")).to_have_text([f"{a['score']:.2f}" for a in expected])

    page.get_by_role("button", name="Show attention").first.click()
    view = page.frame_locator("iframe")
    expect(view.locator("h1")).to_have_text(question)
    expect(view.locator("main")).to_contain_text(SCRIPT)
    assert view.locator("main").evaluate("() => origin") == "null"
    assert page.locator("main img, main script").count() == view.locator("[onerror]").count() == 0
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("button", name="Show attention").first).to_be_focused()


def test_a_dropped_pdf_is_quoted_with_its_page(page, client, monkeypatch):
    name = "<img src=x onerror=alert(3)>.pdf"
    visit(page, client, "Index")
    page.evaluate(DROP, [name, list(make_pdf([], column([f"Ana won the race. {SCRIPT}"])))])
    page.evaluate(DROP, ["broken.pdf", list(b"not a PDF")])
    ask(page, "Who won?")
    expect(page.locator(".answer footer").first).to_contain_text(f"{name}, page 2")
    expect(page.locator(".answer blockquote").first).to_contain_text(SCRIPT)
    expect(page.locator("#files li").last).to_contain_text("Damaged")

    monkeypatch.setattr(limits, "MOST_UPLOADED_CHARACTERS", 1500)
    client.post("/page/files?name=other.txt", content=b"This pushes the PDF out.")
    ask(page, "Who won the race?")
    expect(page.locator(".answer footer").first).to_contain_text(name)

    page.get_by_role("button", name=f"Remove {name}").click()
    ask(page, "Who won?")
    expect(page.locator("#results")).to_contain_text("nothing to read")


def test_files_with_one_name_are_all_read(page, client):
    visit(page, client, "Files")
    for text in (b"Ana", b"Bo", b"Cy"):
        page.evaluate(DROP, ["v1.0.txt", list(text)])
    names = ["v1.0.txt", "v1.0 (2).txt", "v1.0 (3).txt"]
    expect(page.locator("#files bdi")).to_have_text(names)
    page.get_by_role("button", name=f"Remove {names[1]}").click()
    ask(page, "Who won?")
    quotes, sources = (page.locator(f".answer {part}").all_inner_texts() for part in ("h2", "cite"))
    assert dict(zip(quotes, sources, strict=True)) == {"Ana": names[0], "Cy": names[2]}


def test_with_a_key_by_keyboard_on_a_narrow_screen(page, serve, silent_reader, index_file):
    client = serve(silent_reader, Access(key="sesame"), index_file=index_file)
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(str(client.base_url))
    for key, complaint in (("wröng", ""), ("sesame", "That key was not accepted.")):
        expect(page.locator("#wrong-key")).to_have_text(complaint)
        expect(page.locator("#key")).to_be_focused()
        page.keyboard.type(f"{key}\n")
    expect(page.get_by_role("radio", name="Index")).to_be_checked()
    page.keyboard.type("Who designed the bridge?\n")
    expect(page.locator("#results")).to_contain_text("No answer found.These are the nearest")
    expect(page.locator(".nearest").first).to_contain_text("The bridge opened in 1932.")
    expect(page.locator(".nearest cite").first).to_have_text("notes/bridge.md")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    page.on("filechooser", lambda _: None)  # it takes a moment before choosers are caught
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="choose them")).to_be_focused()
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Enter")
    chooser.value.set_files({"name": "a.txt", "mimeType": "text/plain", "buffer": SCRIPT.encode()})
    ask(page, "Which script?")
    expect(page.locator(".nearest blockquote")).to_have_text(SCRIPT)


def test_the_sample_then_leaving_for_the_docs(page, client):
    visit(page, client, "Index")
    page.get_by_role("button", name="Try a sample").click()
    expect(page.locator(".answer cite").first).to_have_text("Your text")
    with page.expect_response("**/page/files?*") as sent:
        page.evaluate(DROP, ["a.txt", list(b"Ana won.")])
    of_file = {"question": "Who won?", "files": [sent.value.json()["id"]]}
    expect(page.locator("#files")).to_contain_text("1 kB")
    page.get_by_role("link", name="API").click()
    expect(page.locator("h2")).to_have_text(
        ["POST /ask", "POST /", "POST /v2/rerank", "GET /health"]
    )
    expect(page.locator("section").first).to_contain_text("sentence_start")
    assert any(client.post("/page/ask", json=of_file).status_code == 410 for _ in range(500))
