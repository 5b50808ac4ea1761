"""Turns a wheel that needs the environment's libraries into one that holds them, and a second one for pictures.

Usage: bundle.py WHEEL FOLDER

Each library gets a name of its own, so that it never stands in for another package's. The C++ runtime also gets its own
versions of symbols: it is newer than the system's, and the two would otherwise call each other's halves.
"""

import json
import os
import platform
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.hash import ELFHashTable

PREFIX = Path(os.environ["CONDA_PREFIX"])
PLATFORM = f"manylinux_2_28_{platform.machine()}"
RUNTIMES = ("libstdc++.so.6", "libgcc_s.so.1")
VERSIONS = {"GLIBCXX_": "TAMISXX_", "CXXABI_": "TAMABI_", "GCC_": "TCC_"}
WEAK, UNIQUE = 2, 10
LAUNCHER = """#!python
import importlib.util, os, sys

os.execv(os.path.join(importlib.util.find_spec("tamis").submodule_search_locations[0], "bin", "tamis"), sys.argv)
"""


def run(*words: object) -> str:
    return subprocess.check_output([str(word) for word in words], text=True)


def libraries_of(*programs: Path) -> dict[str, Path]:
    """Those of the environment, by the names that ask for them."""
    listed = run("env", f"LD_LIBRARY_PATH={PREFIX}/lib", "ldd", *programs)
    return {name: Path(path) for name, path in re.findall(rf"(\S+) => ({PREFIX}\S+)", listed)}


def with_own_symbols(path: Path) -> bytes:
    content = bytearray(path.read_bytes())
    with path.open("rb") as file:
        elf = ELFFile(file)
        strings = elf.get_section_by_name(".dynstr")["sh_offset"]

        def rename(name: str, name_at: int, hash_at: int) -> None:
            own = re.sub("^(" + "|".join(VERSIONS) + ")", lambda found: VERSIONS[found[0]], name).encode()
            content[strings + name_at : strings + name_at + len(own)] = own
            struct.pack_into("<I", content, hash_at, ELFHashTable.elf_hash(own))

        for section in elf.iter_sections():
            at = section["sh_offset"]
            if section["sh_type"] == "SHT_GNU_verneed":
                for needed, versions in section.iter_versions():
                    version_at = at + needed["vn_aux"]
                    for version in versions if needed.name in RUNTIMES else ():
                        rename(version.name, version["vna_name"], version_at)
                        version_at += version["vna_next"]
                    at += needed["vn_next"]
            elif section["sh_type"] == "SHT_GNU_verdef" and path.name in RUNTIMES:
                for defined, names in section.iter_versions():
                    first = next(names)
                    rename(first.name, first["vda_name"], at + 8)
                    at += defined["vd_next"]
            elif section["sh_type"] == "SHT_DYNSYM":
                # A process has one of each unique symbol, whatever its version.
                for info in range(at + 4, at + section["sh_size"], section["sh_entsize"]):
                    if content[info] >> 4 == UNIQUE:
                        content[info] = WEAK << 4 | content[info] & 15
    return bytes(content)


def own_name(name: str) -> str:
    return name.replace("lib", "libtamis-", 1)


def install(source: Path, place: Path, libraries: dict[str, Path], search: list[str]) -> None:
    content = with_own_symbols(source)
    if source.name.startswith("libvips.so"):  # It must not load the modules of the environment that it came from.
        content = content.replace(b"vips-modules-", b"none-to-load-")
    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_bytes(content)
    place.chmod(0o755)
    run("strip", "--strip-unneeded", place) if source.name in RUNTIMES or not source.is_relative_to(PREFIX) else None
    if newest := re.findall(r"GLIBC_2\.(?:29|[3-9]\d)", run("objdump", "-p", place)):
        sys.exit(f"{source.name} needs {newest[0]}")
    needed = [name for name in run("patchelf", "--print-needed", place).split() if name in libraries]
    words = [word for name in needed for word in ("--replace-needed", name, own_name(name))]
    run("patchelf", *words, *(["--set-soname", place.name] if source.is_relative_to(PREFIX) else []), place)
    run("patchelf", "--set-rpath", ":".join(f"$ORIGIN/{folder}" for folder in search), place)


def notices_for(paths: list[Path]) -> str:
    files, lines = {str(path.resolve().relative_to(PREFIX)) for path in paths}, []
    for record in sorted((PREFIX / "conda-meta").glob("*.json")):
        if files.intersection((package := json.loads(record.read_text()))["files"]):
            lines.append(f"{package['name']} {package['version']}: {package.get('license')}")
    return "\n".join(["These libraries are conda-forge's builds, under their own licences.", "", *lines, ""])


def bundle(wheel: Path, folder: Path, scratch: Path) -> None:
    run("wheel", "unpack", "--dest", scratch, wheel)
    root = next(scratch.iterdir())
    version, data, module = root.name.partition("-")[2], root / f"{root.name}.data", next(root.glob("tamis/_core*.so"))
    command, vips = data / "scripts/tamis", data / "data/lib/libtamis_vips.so"
    heif = next(PREFIX.glob("lib/vips-modules-*/vips-heif.so"))
    main, pictures = libraries_of(command, module), libraries_of(vips, heif) | {"libheif.so": heif}
    for name, path in main.items():
        install(path, root / "tamis.libs" / own_name(name), main, ["."])
    install(module, module, main, ["../tamis.libs", "../tamis_pictures"])
    install(command, root / "tamis/bin/tamis", main, ["../../tamis.libs", "../../tamis_pictures"])
    command.write_text(LAUNCHER)
    (root / "tamis/notices/libraries.txt").write_text(notices_for([*main.values()]))

    extra, search = scratch / "pictures/tamis_pictures", [".", "../tamis.libs"]
    for name in pictures.keys() - main.keys():
        install(pictures[name], extra / own_name(name), pictures, search)
    install(vips, extra / vips.name, pictures, search)
    (extra / "libraries.txt").write_text(notices_for([pictures[name] for name in pictures.keys() - main.keys()]))
    about = extra.parent / f"tamis_pictures-{version}.dist-info"
    about.mkdir()
    summary = "libvips and its libraries, for Tamis's pictures"
    (about / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: tamis-pictures\nVersion: {version}\nSummary: {summary}\n"
    )
    (about / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-{PLATFORM}\n")

    shutil.rmtree(data / "data")
    tags = next(root.glob("*.dist-info/WHEEL"))
    tags.write_text(re.sub(r"-linux_\w+", f"-{PLATFORM}", tags.read_text()))
    for unpacked in (root, extra.parent):
        run("wheel", "pack", "--dest-dir", folder, unpacked)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bundle(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
