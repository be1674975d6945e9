"""Driving the workbench in a real Firefox, through geckodriver.

Playwright drives only its own patched Firefox, so this one is driven by Selenium.
"""

import contextlib

from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService
from selenium.webdriver.common.by import By
from servers import needed, until

# With no name lookups it can reach nothing but the test's own server, which has an address.
QUIET = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "dom.push.connection.enabled": False,
}


class FirefoxTab:
    """A page, which notes every error in its scripts."""

    def __init__(self, driver):
        self.driver, self.faults = driver, []
        driver.script.add_javascript_error_handler(lambda entry: self.faults.append(entry.text))
        driver.script.add_console_message_handler(
            lambda entry: entry.level in ("error", "warn") and self.faults.append(entry.text)
        )

    def find(self, selector):
        return until(lambda: self.driver.find_element(By.CSS_SELECTOR, selector))

    def text(self, selector):
        return until(lambda: self.find(selector).text)

    def press(self, name, within="body"):
        def click():
            path = f'.//button[normalize-space()="{name}" and not(@disabled)]'
            self.find(within).find_element(By.XPATH, path).click()
            return True

        until(click)

    def drag(self, code, right, down):
        dot = self.find(f'.stage:not(.loading) [data-code="{code}"] .dot')
        moves = ActionChains(self.driver).move_to_element(dot).click_and_hold()
        moves.move_by_offset(right, down).release().perform()


@contextlib.contextmanager
def firefox(downloads):
    """A tab whose downloads go to a folder."""
    options = FirefoxOptions()
    options.binary_location = needed("firefox")
    options.add_argument("-headless")
    options.enable_bidi = True
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    for name, value in (QUIET | saving | {"pdfjs.disabled": True}).items():
        options.set_preference(name, value)
    # Given both programs, Selenium fetches neither.
    with Firefox(options, FirefoxService(needed("geckodriver"))) as driver:
        driver.set_window_size(1400, 900)
        yield FirefoxTab(driver)
