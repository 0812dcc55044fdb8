"""The viewer shows where a mask and its label disagree."""

import io

from PIL import Image

import reporter
from tests.mask_scenes import disc, mask_files, rle


def test_the_viewer_tints_what_only_one_outline_holds(open_page):
    label, found = disc(90, 60, 45), disc(104, 60, 45)
    files = mask_files(
        [(1, 1, rle(label)), (1, 1, rle(disc(15, 15, 9)))], [(1, 1, rle(found), 0.9)], [(200, 120)]
    )
    folder = reporter.diagnose(*files, geometry="mask").save("out")
    page = open_page(folder.absolute() / "report.html")
    page.locator(".gallery [data-view]").first.click()
    page.locator("#viewer path.tint").first.wait_for()
    page.mouse.move(0, 0)

    def redness_at(*columns):
        frame = page.locator("#viewer .stage use").bounding_box()
        picture = Image.open(io.BytesIO(page.screenshot(clip=frame))).convert("RGB")
        colours = [picture.getpixel((x * picture.width // 200, picture.height // 2)) for x in columns]
        return [round((red - blue) / 100) for red, _, blue in colours]

    assert redness_at(52, 97, 142) == [1, 0, -1]
    page.locator('#viewer input[name="differences"]').uncheck()
    assert redness_at(52, 97, 142) == [0, 0, 0]

    page.locator('#viewer input[name="differences"]').check()
    page.keyboard.press("Escape")
    page.locator('[data-metric="overall.tp"]').click()
    page.locator("#examples .crop").click()
    page.locator("#viewer .tip").wait_for()
    assert page.locator("#viewer path.tint").count() == 2  # once, though the label is the chosen one
    assert "\nMask IoU 0." in page.locator("#viewer .tip").inner_text()
