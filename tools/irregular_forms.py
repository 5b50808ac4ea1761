"""Prints WordNet's licence, and its irregular English forms with their words, for the build to embed.

Usage: irregular_forms.py FOLDER, where FOLDER is the package spacy_lookups_data.
"""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path

# WordNet has these as words of their own too, but in senses that are rare.
NEARLY_ALWAYS_FORMS = {"am", "are", "ate", "men", "oxen", "sang", "sat", "teeth", "won"}


def main() -> None:
    folder = Path(sys.argv[1], "data")
    forms, words = (
        json.loads(gzip.decompress((folder / f"en_lemma_{name}.json.gz").read_bytes())) for name in ("exc", "index")
    )
    nouns, verbs = set(words["noun"]), set(words["verb"])
    bases = defaultdict(set)
    for listed in forms.values():
        for form, own in listed.items():
            bases[form].update(own)
    for noun in nouns:
        if noun.endswith("man"):
            bases[noun.removesuffix("man") + "men"].add(noun)
    for line in (folder / "en_license.txt").read_text().splitlines():
        print("#", line.strip())
    for form, (base, *others) in sorted(bases.items()):
        # "ground" and "left" are words of their own, and "leaves" has two bases.
        is_own_word = form in nouns or form in verbs or (form.endswith("s") and form[:-1] in verbs)
        if form.isalpha() and base.isalpha() and not others and (not is_own_word or form in NEARLY_ALWAYS_FORMS):
            print(form, base)


if __name__ == "__main__":
    main()
