"""Installs conda-forge's micromamba into a folder. It needs only py-rattler.

Usage: fetch_micromamba.py FOLDER
"""

import asyncio
import sys

import rattler


async def fetch(folder: str) -> None:
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1]))
