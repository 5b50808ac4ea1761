"""Scores the Chinese words of Tamis and of jieba against a treebank's.

Usage: boundaries.py FILE.conllu, such as the test file of Universal Dependencies' Chinese GSDSimp.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import jieba

import tamis


def spans(sentence: str, words: list[str]) -> set[tuple[int, int]]:
    found, end = set(), 0
    for word in filter(str.isalnum, words):
        end = sentence.index(word, end) + len(word)
        found.add((end - len(word), end))
    return found


def f1(sentences: list[list[str]], split: Callable[[str], list[str]]) -> float:
    pairs = [(spans("".join(gold), gold), spans("".join(gold), split("".join(gold)))) for gold in sentences]
    return sum(2 * len(gold & found) for gold, found in pairs) / sum(len(gold) + len(found) for gold, found in pairs)


def main() -> None:
    sentences = []
    for block in Path(sys.argv[1]).read_text().strip().split("\n\n"):
        words = [line.split("\t")[1] for line in block.splitlines() if not line.startswith("#")]
        # Only words of Chinese characters count.
        sentences.append([word if all("一" <= letter <= "鿿" for letter in word) else "，" for word in words])
    print(f"F1: Tamis {f1(sentences, tamis.tokenize):.3f}, jieba {f1(sentences, jieba.lcut):.3f}")


if __name__ == "__main__":
    main()
