"""Chromium and Firefox, without windows, behind the few WebDriver commands that the tests need."""

import base64
import json
import os
import socket
import subprocess
import time

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.remote.command import Command

CONTROL = "\ue009"
A4 = {"page": {"width": 21.0, "height": 29.7}, "shrinkToFit": False}
HELPERS = """
    const all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
    const box = (element) => element.getBoundingClientRect();
    const chapter = (id) => document.querySelector(`#${id} ~ div`);
    const settled = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
"""


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Browser:
    def __init__(self, folder):
        self.downloads = folder / "downloads"
        self.downloads.mkdir()

    def open(self, page, width=1300):
        self.resize(width)
        self.navigate(page.as_uri())
        self.ask("await document.fonts.ready; await settled();")

    def ask(self, script, *arguments):
        """The value that a script returns. It may use await, `args` and the HELPERS."""
        body = f"const args = arguments; return (async () => {{ {HELPERS} {script} }})();"
        return self.execute(body, list(arguments))

    def press_with_control(self, key):
        strokes = [
            ("keyDown", CONTROL),
            ("keyDown", key),
            ("keyUp", key),
            ("keyUp", CONTROL),
        ]
        actions = [{"type": kind, "value": value} for kind, value in strokes]
        self.perform({"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})

    def copied(self, selector):
        """What Ctrl-C and Ctrl-V make of an element."""
        self.ask("getSelection().selectAllChildren(all(args[0])[0]);", selector)
        self.press_with_control("c")
        self.ask("document.body.appendChild(document.createElement('textarea')).focus();")
        self.press_with_control("v")
        return wait_for(lambda: self.ask("return all('textarea').at(-1).value;"))

    def saved(self, name):
        """The bytes of the file that a click on its link saves."""
        self.click(f"a[download='{name}']")
        file = self.downloads / name
        wait_for(lambda: list(self.downloads.iterdir()) == [file] and file.stat().st_size > 0)
        content = file.read_bytes()
        file.unlink()
        return content


class Chromium(Browser):
    def __init__(self, folder):
        super().__init__(folder)
        options = webdriver.ChromeOptions()
        for flag in (
            "headless",
            "disable-gpu",
            "disable-quic",
            "disable-component-update",
        ):
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        self.driver = webdriver.Chrome(service=Service("chromedriver"), options=options)
        self.devtools = self.driver.execute_cdp_cmd
        self.devtools(
            "Browser.setDownloadBehavior",
            {"behavior": "allow", "downloadPath": str(self.downloads)},
        )

    def resize(self, width):
        screen = {
            "width": width,
            "height": 900,
            "deviceScaleFactor": 1,
            "mobile": False,
        }
        self.devtools("Emulation.setDeviceMetricsOverride", screen)

    def prefer(self, colour_scheme):
        features = [{"name": "prefers-color-scheme", "value": colour_scheme}]
        self.devtools("Emulation.setEmulatedMedia", {"features": features})

    def navigate(self, address):
        self.driver.get(address)

    def execute(self, script, arguments):
        return self.driver.execute_script(script, *arguments)

    def perform(self, actions):
        self.driver.execute(Command.W3C_ACTIONS, actions)

    def click(self, selector):
        self.driver.find_element("css selector", selector).click()

    def pdf(self):
        return base64.b64decode(self.driver.execute(Command.PRINT_PAGE, dict(A4))["value"])

    def quit(self):
        self.driver.quit()


class Firefox(Browser):
    """Debian has no geckodriver, so this speaks Firefox's own protocol, Marionette."""

    def __init__(self, folder):
        super().__init__(folder)
        preferences = {
            "marionette.port": 0,  # Any free one.
            "browser.download.folderList": 2,  # The folder below.
            "browser.download.dir": str(self.downloads),
            "browser.download.alwaysOpenPanel": False,
            "browser.download.viewableInternally.enabledTypes": "",
            "network.dns.disabled": True,  # It has no business on the network.
        }
        lines = [
            f'user_pref("{name}", {json.dumps(value)});' for name, value in preferences.items()
        ]
        (folder / "user.js").write_text("\n".join(lines))
        self.process = subprocess.Popen(
            [
                "firefox-esr",
                "--headless",
                "--marionette",
                "--no-remote",
                "--profile",
                folder,
            ],
            env={**os.environ, "HOME": str(folder)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        port_file = folder / "MarionetteActivePort"
        port = int(wait_for(lambda: port_file.exists() and port_file.read_text()))
        self.stream = socket.create_connection(("127.0.0.1", port), timeout=120).makefile("rwb")
        self.receive()  # A greeting.
        self.send("NewSession")

    def receive(self):
        """A message is its length, a colon and JSON."""
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, "WebDriver:" + command, parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value") if result else None

    def resize(self, width):
        self.send("SetWindowRect", width=width, height=900)

    def navigate(self, address):
        self.send("Navigate", url=address)

    def execute(self, script, arguments):
        return self.send("ExecuteScript", script=script, args=arguments)

    def perform(self, actions):
        self.send("PerformActions", **actions)

    def click(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementClick", id=element)

    def pdf(self):
        return base64.b64decode(self.send("Print", **A4))

    def quit(self):
        self.process.terminate()
        self.process.wait()
