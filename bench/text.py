"""Tf-idf of made-up English-like and Chinese texts."""

import logging
import string

import jieba
import numpy as np
import pandas as pd
import polars as pl
from sklearn.feature_extraction import text

import tamis
from commands import prep_alone
from harness import Race, race, scratch, workload


def agree(ours: object, theirs: object) -> None:
    assert abs(ours - theirs).max() < 1e-12


@workload(small=200, large=50_000)
def tfidf(rows: int) -> Race:
    """Texts of 100 words from 60,000."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list(string.ascii_lowercase), rng.integers(2, 10))) for _ in range(60_000)])
    shares = 1 / np.arange(1, len(words) + 1)
    texts = [" ".join(row).capitalize() + "." for row in rng.choice(words, (rows, 100), p=shares / shares.sum())]
    peers = {"scikit-learn": lambda: text.TfidfVectorizer().fit_transform(texts)}
    return race(lambda: tamis.TfidfVectorizer().fit_transform(texts), peers, agree)


def chinese_texts(rows: int, clauses: int) -> list[str]:
    """Each clause has six words from jieba's dictionary."""
    jieba.setLogLevel(logging.ERROR)
    jieba.initialize()
    words, counts = map(np.array, zip(*jieba.dt.FREQ.items(), strict=True))
    drawn = np.random.default_rng(0).choice(len(words), (rows, clauses, 6), p=counts / counts.sum())
    return ["，".join(map("".join, words[row].tolist())) for row in drawn]


@workload(small=200, large=20_000)
def tfidf_chinese(rows: int) -> Race:
    """Texts of 30 words from jieba's dictionary."""
    texts = chinese_texts(rows, 5)
    peer = text.TfidfVectorizer(tokenizer=jieba.lcut, token_pattern=None)
    return race(
        lambda: tamis.TfidfVectorizer().fit_transform(texts),
        {"jieba and scikit-learn": lambda: peer.fit_transform(texts)},
        lambda ours, theirs: np.testing.assert_equal(ours.shape[0], theirs.shape[0]),
    )


@workload(small=1000, large=300_000)
def read_chinese(rows: int) -> Race:
    """A CSV file of Chinese texts of 30 words, into Polars."""
    pl.DataFrame({"text": chinese_texts(rows, 5), "y": np.arange(rows) % 2}).write_csv(path := scratch("in.csv"))
    return race(
        lambda: tamis.read(path, "polars"),
        {"Polars": lambda: pl.read_csv(path)},
        lambda ours, theirs: np.testing.assert_equal(ours["text"].to_list(), theirs["text"].to_list()),
    )


@workload("Command", large=5000)
def prep_texts(rows: int) -> Race:
    """The main job on Chinese texts of 600 words."""
    texts = chinese_texts(rows, 100)
    return prep_alone(pd.DataFrame({"text": texts, "y": [int("中国" in text[:200]) for text in texts]}))
