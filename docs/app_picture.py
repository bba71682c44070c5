"""Take the README's picture of the app on its example.

    python docs/app_picture.py [--lang zh] [-o docs/app.png]

It needs the [serve] and [dev] extras, `chromium` on PATH, and the fonts Roboto and Noto Sans CJK.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lang", choices=["en", "zh"], default="en")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).with_name("app.png"))
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "baobian", "app", "--no-browser", "--data", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                chromium = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=["--disable-lcd-text", f"--lang={arguments.lang}"]
                )
                size = {"width": 1200, "height": 810}
                page = chromium.new_page(viewport=size, device_scale_factor=1.25, locale=arguments.lang)
                page.goto(app.stdout.readline().split()[-1])
                page.click("#example")
                page.wait_for_selector("#findings", timeout=120_000)
                page.screenshot(path=arguments.output)
            finally:
                app.terminate()
    print(f"Wrote {arguments.output}: {arguments.output.stat().st_size // 1000} kB.")


if __name__ == "__main__":
    main()
