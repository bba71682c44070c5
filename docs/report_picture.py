"""Take the README's picture of the report on examples/reviews.csv.

    python docs/report_picture.py [--lang zh] [-o docs/report.png]

It needs the [dev] extra, `chromium` on PATH, and the fonts Roboto and Noto Sans CJK.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from baobian.cli import app

ROOT = Path(__file__).parents[1]
WIDTH = 1080
LAST_SHOWN = "#complaints .topic >> nth=0"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lang", choices=["en", "zh"], default="en")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs" / "report.png")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report, reviews = Path(folder) / "report.html", ROOT / "examples" / "reviews.csv"
        options = ["-o", str(report), "--by", "product", "--lang", arguments.lang]
        app(["report", str(reviews), *options], standalone_mode=False)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 2000}, device_scale_factor=1.25)
        page.goto(report.as_uri())
        bottom = page.locator(LAST_SHOWN).evaluate("element => element.getBoundingClientRect().bottom")
        page.screenshot(path=arguments.output, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    print(f"Wrote {arguments.output}: {arguments.output.stat().st_size // 1000} kB.")


if __name__ == "__main__":
    main()
