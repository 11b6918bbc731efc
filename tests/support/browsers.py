"""Chromium and Firefox behind one small interface. Playwright cannot drive Debian's Firefox; Marionette can."""

from contextlib import contextmanager

from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

from support.prosody import free_port
from support.requirements import program

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program("chromium"), args=[*FLAGS.split(), "--disable-sync"]
        )


@contextmanager
def firefox(folder, downloads):
    driver = Marionette(
        port=free_port(),
        bin=program("firefox-esr"),
        headless=True,
        prefs=OFFLINE | {"browser.download.folderList": 2, "browser.download.dir": str(downloads)},
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
    )
    driver.start_session()
    driver.timeout.implicit = 60
    try:
        yield driver
    finally:
        driver.quit(in_app=False, clean=True)


def control(title, within=None):
    """The XPath of the first link or button with this title, in the part that has that label."""
    scope = f"//*[@aria-label='{within}']" if within else ""
    return f"({scope}//*[self::a or self::button][starts-with(., '{title}')])[1]"


class ChromiumTab:
    def __init__(self, context, url):
        self._page = context.new_page()
        self._page.goto(url)

    def press(self, title, within=None):
        self._page.locator("xpath=" + control(title, within)).click()

    def double_click(self, title, within):
        self._page.locator("xpath=" + control(title, within)).dblclick()

    def type(self, text):
        self._page.locator("form input").first.press_sequentially(text)

    def wait_for(self, text):
        self._page.wait_for_selector(f"main:has-text({text!r})")

    def text(self):
        return self._page.locator("main").inner_text()

    def url(self):
        return self._page.url

    def reload(self):
        self._page.reload()

    def save(self, target):
        with self._page.expect_download() as download:
            self.press("Save")
        download.value.save_as(target)
        return target


class FirefoxTab:
    def __init__(self, driver, downloads, url):
        self._driver, self._downloads, self._handle = driver, downloads, driver.open(type="tab")["handle"]
        self._front().navigate(url)

    def _front(self):
        self._driver.switch_to_window(self._handle)
        return self._driver

    def press(self, title, within=None):
        self._centred(title, within).click()

    def double_click(self, title, within):
        element = self._centred(title, within)
        mouse = self._driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.click(element).click().perform()

    def _centred(self, title, within):
        element = self._front().find_element(By.XPATH, control(title, within))
        self._driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", [element])
        return element

    def type(self, text):
        self._front().find_element(By.CSS_SELECTOR, "form input").send_keys(text)

    def wait_for(self, text):
        Wait(self._driver, 30).until(lambda _: text in self.text(), message=text)

    def text(self):
        return self._front().find_element(By.CSS_SELECTOR, "main").text

    def url(self):
        return self._front().get_url()

    def reload(self):
        self._front().refresh()

    def save(self, target):
        saved = self._downloads / "decisions.sssom.tsv"
        self.press("Save")
        Wait(self._driver, 60).until(lambda _: saved.exists() and saved.stat().st_size)
        return saved.rename(target)
