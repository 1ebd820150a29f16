"""Finds, or installs, the programs that the tests need. `make test` runs this first."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_INSTALLERS = {
    "apt-get": [["apt-get", "update"], ["apt-get", "install", "-y"]],
    "dnf": [["dnf", "install", "-y"]],
    "pacman": [["pacman", "-S", "--noconfirm"]],
    "brew": [["brew", "install"]],
}


def find_chromium(playwright):
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    candidates = [*filter(None, on_path), playwright.chromium.executable_path]
    return next((path for path in candidates if Path(path).exists()), None)


def find_nginx():
    """Debian puts it in a folder that only root's path has."""
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def launch_chromium(playwright):
    path = find_chromium(playwright)
    if path is None:
        raise RuntimeError("no Chromium was found; `make test` installs one")
    return playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)


def install_system_package(name):
    manager = next(filter(shutil.which, _INSTALLERS), None)
    if manager is None:
        sys.exit(f"Please install {name}: no known package manager was found.")
    as_root = [] if manager == "brew" or os.geteuid() == 0 else ["sudo"]
    *preparation, install = _INSTALLERS[manager]
    for command in [*preparation, [*install, name]]:
        subprocess.run(
            [*as_root, *command], check=True, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        )


def main():
    if not shutil.which("redis-server"):
        install_system_package("redis-server" if shutil.which("apt-get") else "redis")
    if not find_nginx():
        install_system_package("nginx")
    if not shutil.which("openssl"):
        install_system_package("openssl")
    with sync_playwright() as playwright:
        if not find_chromium(playwright):
            subprocess.run(
                [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"], check=False
            )
        try:
            launch_chromium(playwright).close()
        except Exception:  # none was found, or Playwright's own lacks a system library
            install_system_package("chromium")
            launch_chromium(playwright).close()


def for_linting():
    if not shutil.which("npm"):
        install_system_package("node" if shutil.which("brew") else "npm")


if __name__ == "__main__":
    for_linting() if sys.argv[1:] == ["node"] else main()
