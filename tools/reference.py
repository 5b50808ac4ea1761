"""Writes the references for the command line and for Python, from the program's own help and docstrings.

Usage: reference.py [FOLDER]
"""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import tamis
import tamis.spark


def help_of(*words: str) -> str:
    text = subprocess.check_output(["tamis", *words, "--help"], text=True)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.splitlines())).strip()


def commands_page() -> str:
    """Flags that several commands share are given once."""
    names = re.findall(r"^  ([a-z]+) ", help_of().partition("SUBCOMMANDS")[2], re.MULTILINE)
    page = "# Command-line reference\n\n"
    page += "This is what `tamis COMMAND --help` prints. Groups of flags that recur stand once, at the end.\n"
    shared: dict[str, str] = {}
    for name in names:
        own = []
        for part in help_of(name).split("\n\n"):
            title = part.partition(":")[0]
            if title in ("READING", "GENERAL"):
                known = shared.setdefault(title, part)
                flags = re.split(r"\n(?= +(?:-\w, +)?--)", part)[1:]
                extra = [flag for flag in flags if f"{flag.split()[0]} " not in known]
                own += ["\n".join([f"{title}:", *extra])] if extra else []
            elif title != "OPTIONS" or part.count("--") > 1:
                own.append(part)
        page += f"\n## {name}\n\n```text\n" + "\n\n".join(own) + "\n```\n"
    return page + "\n## Shared flags\n\n```text\n" + "\n\n".join(shared.values()) + "\n```\n"


def python_page() -> str:
    page = "# Python reference\n\nEvery public name, with its arguments. "
    page += "`help(tamis.NAME)` has the rest, and [the guide](python.md) the conventions.\n"
    for module in (tamis, tamis.spark):
        page += f"\n## {module.__name__}\n\n| Name and arguments | What it does |\n|---|---|\n"
        for name in sorted(module.__all__, key=str.lower):
            value = getattr(module, name)
            hidden = getattr(value, "_unsupported", ())
            shown = [
                each.replace(annotation=each.empty)
                for each in inspect.signature(value).parameters.values()
                if each.name not in hidden
            ]
            summary = " ".join(str(inspect.getdoc(value)).partition("\n\n")[0].split()).replace("|", "\\|")
            page += f"| **{name}**`{inspect.Signature(shown)}` | {summary} |\n"
    return page


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs")
    (folder / "commands.md").write_text(commands_page())
    (folder / "python-reference.md").write_text(python_page())
