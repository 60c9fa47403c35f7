import base64
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from samples import SPECIES, encoded, plant, plant_folder, put, serving

import florula

A, B, C, D = SPECIES[:4]
MARKUP = "<img src=x onerror=alert(1)>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def flora_model(tmp_path_factory, recipe):
    data = plant_folder(tmp_path_factory.mktemp("data"), {A: 10, B: 10, C: 10, D: 10})
    return florula.train(data, recipe=recipe).add(rename={C: MARKUP})


@pytest.fixture(scope="module")
def site(flora_model):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not on the PATH")
    with serving(flora_model, "--key", "sesame", "--precision", 0.8) as (_, address), sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET), address


@pytest.fixture(params=[(1200, "light"), (360, "dark")], ids=["laptop", "phone"])
def page(site, request):
    browser, address = site
    page = browser.new_page(viewport={"width": request.param[0], "height": 800}, color_scheme=request.param[1])
    troubles = []
    page.on("pageerror", troubles.append)
    page.on("request", lambda sent: address in sent.url or troubles.append(sent.url))
    page.goto(f"{address}/#key=sesame")
    expect(page.locator("#about")).to_contain_text("4 species")
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= request.param[0]
    assert troubles == []
    page.close()


def test_one_plant_by_keyboard_and_then_with_a_checklist(page, tmp_path):
    with page.expect_file_chooser() as chooser:
        for _ in range(4):
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    chooser.value.set_files([put(tmp_path / f"{n}.jpg", plant(A, 300 + n)) for n in range(2)])
    expect(page.locator("#answer h2")).to_have_text(A)
    expect(page.locator("#candidates")).to_contain_text(MARKUP)
    expect(page.locator("#candidates li:first-child img").last).not_to_have_js_property("naturalWidth", 0)
    with page.expect_request("**/v1/identify"):
        page.get_by_label("Organ in photo 2").select_option("leaf")
    page.set_input_files("#checklist", put(tmp_path / "list.txt", f"{B}\n{D}\n"))
    expect(page.locator("#answer")).to_contain_text("not on the checklist")
    expect(page.locator("#candidates li")).to_have_count(2)


@pytest.mark.parametrize("how", ["paste", "drop"])
def test_a_pasted_or_dropped_stranger_is_not_sure(page, how):
    script = """([how, text]) => {
        const data = new DataTransfer();
        data.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], "a.jpg"));
        dispatchEvent(how === "paste" ? new ClipboardEvent(how, {clipboardData: data}) : new DragEvent(how, {dataTransfer: data}));
    }"""
    page.evaluate(script, [how, base64.b64encode(encoded(Image.new("RGB", (80, 80), "white"))).decode()])
    expect(page.locator("#answer h2")).to_have_text("Not sure")


def test_species_search(page):
    page.get_by_role("button", name="Species").click()
    page.get_by_label("Search the species").fill("carex")
    expect(page.locator("#species-list h3")).to_have_text([D, B])


def test_a_corrected_batch_is_valid_input_to_add(page, flora_model, tmp_path):
    photos = [put(tmp_path / name, plant(species, 400)) for name, species in {"=a.jpg": A, 'b,"é.jpg': B}.items()]
    page.get_by_role("button", name="Batch").click()
    page.set_input_files("#batch-photos", [*photos, put(tmp_path / "bad.jpg", b"junk")])
    expect(page.locator("#batch-status")).to_contain_text("3 of 3 identified")
    page.locator("#rows button").first.click()
    page.locator("#rows input").nth(1).fill("Salix alba")
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download table").click()
    download.value.save_as(tmp_path / "confirmed.csv")
    grown = flora_model.add(tmp_path / "confirmed.csv")
    assert (grown.photos, "Salix alba" in grown.species) == (42, True)
