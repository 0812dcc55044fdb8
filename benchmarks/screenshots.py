"""Takes the manual's pictures from the demo, with Chromium and a real MLflow server on loopback."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.browser.fixtures import QUIET
from tests.mlflow_server import serving

IMAGES = Path(__file__).resolve().parents[1] / "docs/images"
MASKS = "data.ground_truth=masks/labels.json data.predictions=masks/segmenter.json data.images=images/val"
PATIENCE = 60_000
MLFLOW_WINDOW = (1920, 900)
BETWEEN_SIDE_PANELS = {"x": 200, "y": 10, "width": 1230, "height": 880}


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        home = folder / "reporter-demo/harbour"
        store = ["--backend-store-uri", "sqlite:///mlflow.db", "--artifacts-destination", "artifacts"]
        with serving([sys.executable, "-m", "mlflow", "server", *store], folder) as server:
            printed = reporter(folder, "demo", f"mlflow.tracking_uri={server}")
            reporter(home, "run", *MASKS.split(), "matching.geometry=mask", "mlflow.enabled=false")
            page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
            page.set_default_timeout(PATIENCE)
            page.route(re.compile(f"^(?!{re.escape(server)})http"), lambda route: route.abort())
            reports(page, home / "reports")
            mlflow_views(page, dict(re.findall(r"^ +(.+?): +(http\S+)", printed, re.M)))


def reporter(folder, *words):
    command = [sys.executable, "-m", "reporter", *words]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def reports(page, folder):
    report = (folder / "candidate/report.html").as_uri()
    visit(page, report, 1280, 950)
    save(page, "report")
    page.get_by_role("link", name="Audit").first.click()
    save(page, "audit", clip={"x": 165, "y": 55, "width": 1100, "height": 750})

    visit(page, report, 1000, 720)
    page.locator("#start-review").click()
    save(page, "review", clip=page.locator("#viewer").bounding_box())

    visit(page, (folder / "segmenter/report.html").as_uri(), 1000, 720)
    page.locator(".findings .crop").first.click()
    for _ in range(4):
        page.keyboard.press("+")
    save(page, "masks", clip=page.locator("#viewer").bounding_box())


def mlflow_views(page, links):
    visit(page, links["All, charted"], *MLFLOW_WINDOW)
    page.get_by_placeholder("Search metric charts").fill("curves/pr$|curves/f1")
    page.locator(".scatterlayer .trace").first.wait_for()
    save(page, "mlflow-charts", clip=BETWEEN_SIDE_PANELS)

    visit(page, links["Side by side"], *MLFLOW_WINDOW)
    pictures = page.locator('.ag-row[row-index="0"] img')
    expect(pictures).to_have_count(2, timeout=PATIENCE)
    save(page, "mlflow-evaluation", clip=BETWEEN_SIDE_PANELS)

    visit(page, links["All, a table"], *MLFLOW_WINDOW)
    page.locator('.ag-row[row-index="1"]').first.wait_for()
    page.locator(".ag-header-select-all input:visible").first.check()
    page.get_by_role("button", name="Compare", exact=True).click()
    page.get_by_text("diagnosis.md").first.wait_for()
    for section in ("Visualizations", "Run details", "Parameters", "Metrics", "Tags"):
        page.get_by_role("button", name=section).first.dispatch_event("click")  # folds it away
    page.get_by_text("diagnosis.md").first.dispatch_event("click")
    page.get_by_text("False alarms on background").first.wait_for()
    save(page, "mlflow-compare", clip=BETWEEN_SIDE_PANELS)


def visit(page, url, width, height):
    page.goto("about:blank")
    page.set_viewport_size({"width": width, "height": height})
    page.goto(url)


def save(page, name, clip=None):
    page.wait_for_timeout(4000)  # pictures and charts are drawn once they come into view
    Image.open(io.BytesIO(page.screenshot(clip=clip))).save(IMAGES / f"{name}.webp", quality=85, method=6)


if __name__ == "__main__":
    main()
