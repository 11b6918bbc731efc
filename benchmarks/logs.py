"""How quickly large runs are read back: the two commands, and the page in headless Chromium."""

import io
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from ostend.agents import Settings, align, teach
from ostend.ontologies.knowledge_base import KnowledgeBase, load
from ostend.reports.logs.selection import LogFilter
from ostend.reports.logs.show import show_log
from ostend.reports.page.writing import write_page

CLASSES = 1000
NAMES = 100_000
FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"


def sides(folder: Path, classes: int, size: int) -> list[KnowledgeBase]:
    """Two ontologies with the same classes under different names."""
    loaded = []
    for side in ("teacher", "learner"):
        path = folder / f"{side}-{classes}.ttl"
        prefixes = f"@prefix : <http://example.org/{side}#> . @prefix i: <http://example.org/shared#> .\n"
        path.write_text(prefixes + "".join(f"i:x{n} a :{side}{n % classes} .\n" for n in range(classes * size)))
        loaded.append(load(path, cache=False))
    return loaded


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    with redirect_stdout(io.StringIO()):
        work()
    return time.process_time() - began


def measure(browser: Browser, title: str, run: Path, query: str, opened: str) -> str:
    show, html = cpu_seconds(lambda: show_log(run, LogFilter())), cpu_seconds(lambda: write_page(run))
    file, page = run / "report.html", browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    def milliseconds(action: Callable[[], object]) -> str:
        before = busy()
        action()
        return f"{(busy() - before) * 1000:.0f} ms"

    page.goto(file.as_uri())
    load_ms = f"{busy() * 1000:.0f} ms"
    search = milliseconds(lambda: page.get_by_role("searchbox").first.fill(query))
    opening = milliseconds(page.locator(opened).first.click)
    page.close()
    size = file.stat().st_size / 1e6
    return f"| {title} | {show:.1f} s | {html:.1f} s | {size:.1f} MB | {load_ms} | {search} | {opening} |"


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        align(*sides(folder, CLASSES, 5), transport="memory", out=folder / "classes")
        teacher, learner = sides(folder, 2, NAMES)
        teach(teacher, learner, "teacher0", Settings(threshold=0), transport="memory", out=folder / "names")
        browser = playwright.chromium.launch(executable_path=chromium, args=[*FLAGS.split(), "--disable-sync"])
        print("| Run | `log show` | `log html` | Page | Load | First search | Open a lesson or message |")
        print("|---|---|---|---|---|---|---|")
        print(measure(browser, f"align, {CLASSES:,} classes", folder / "classes", "teacher9", "td a"))
        print(measure(browser, f"teach, {NAMES:,} names", folder / "names", "x9", ".message summary"))
    print("\nAll are CPU times: the commands' without imports, and the page's on its main thread.")


if __name__ == "__main__":
    main()
