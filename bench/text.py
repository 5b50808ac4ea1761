"""Tf-idf of made-up English-like and Chinese texts."""

import logging
import string

import jieba
import numpy as np
from sklearn.feature_extraction import text

import tamis
from harness import Race, race, workload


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


@workload(small=200, large=20_000)
def tfidf_chinese(rows: int) -> Race:
    """Texts of 30 words from jieba's dictionary."""
    jieba.setLogLevel(logging.ERROR)
    jieba.initialize()
    rng = np.random.default_rng(0)
    words, counts = map(np.array, zip(*jieba.dt.FREQ.items(), strict=True))
    texts = ["，".join(map("".join, row)) for row in rng.choice(words, (rows, 5, 6), p=counts / counts.sum())]
    peer = text.TfidfVectorizer(tokenizer=jieba.lcut, token_pattern=None)
    return race(
        lambda: tamis.TfidfVectorizer().fit_transform(texts),
        {"jieba and scikit-learn": lambda: peer.fit_transform(texts)},
        lambda ours, theirs: np.testing.assert_equal(ours.shape[0], theirs.shape[0]),
    )
