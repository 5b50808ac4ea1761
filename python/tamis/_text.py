"""Words, stems and tf-idf, for English, Chinese and mixed text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Integral
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from tamis import _core
from tamis._conventions import CoreErrors, threads_of
from tamis._estimator import Estimator, between, count

__all__ = ["TfidfVectorizer", "stem", "tokenize"]

Words: TypeAlias = str | Iterable[str] | None


@lru_cache(maxsize=8)
def _cached_rules(
    stem: bool, protect: tuple[str, ...], stop_words: tuple[str, ...], shortest: int, longest: int
) -> _core.TermRules:
    return _core.TermRules(stem, protect, stop_words, shortest, longest)


def _rules(stem: bool, protect: Words, stop_words: Words, lengths: tuple[int, int] = (1, 1)) -> _core.TermRules:
    with CoreErrors():
        stopped = (
            _core.stop_words(stop_words) if isinstance(stop_words, str) else () if stop_words is None else stop_words
        )
    kept = [protect] if isinstance(protect, str) else () if protect is None else protect
    return _cached_rules(bool(stem), tuple(kept), tuple(stopped), *lengths)


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected text, not {type(text).__name__}")
    return text


def tokenize(text: str, stem: bool = False, *, protect: Words = None, stop_words: Words = None) -> list[str]:
    """The words of a text, in lower case and without punctuation.

    Parameters
    ----------
    stem : bool
        Give each English word's stem, irregular forms included.
    protect : list of str
        Terms that are never split or stemmed.
    stop_words : {"english", "chinese"} or list of str
        Words to leave out.
    text : str
        English, Chinese or both.

    Examples
    --------
    >>> tamis.tokenize("猫喜欢鱼, and the mice RAN", stem=True)
    ['猫', '喜欢', '鱼', 'and', 'the', 'mous', 'run']
    """
    return _rules(stem, protect, stop_words).words(_checked(text))


def stem(word: str) -> str:
    """The Snowball 3.1 stem of an English word in lower case.

    Parameters
    ----------
    word : str
        One word.

    Examples
    --------
    >>> tamis.stem("running")
    'run'
    """
    return _core.stem(_checked(word))


def _documents(raw: Any) -> tuple[str | None, ...]:
    if isinstance(raw, str) or hasattr(raw, "columns"):
        raise ValueError("expected a list or a column of texts, not one text or a table")
    for method in ("to_pylist", "to_list", "tolist"):
        raw = getattr(raw, method)() if hasattr(raw, method) else raw
    texts = tuple(raw)
    if set(map(type, texts)) <= {str, type(None)}:
        return texts
    return tuple(
        None if not isinstance(text, str) and str(text) in ("None", "nan", "<NA>") else _checked(text) for text in texts
    )


class TfidfVectorizer(Estimator):
    """Turns texts into a sparse matrix of tf-idf. Its parameters and weights are scikit-learn's.

    Words are those of `tokenize`: Chinese is split, words of one character stay, and so do "don't" and "3.5". A gap is
    an empty text.

    Parameters
    ----------
    stem, protect, stop_words
        As in `tokenize`.
    ngram_range : (int, int)
        The fewest and most words in a term.
    min_df, max_df : int or float
        The fewest and most texts that may hold a term, or their share.
    max_features : int or None
        Keep only this many of the commonest terms.
    vocabulary : list or dict
        The terms, if they are not to be learned.
    binary : bool
        Count a term once in each text.
    norm : {"l2", "l1", None}
        Scale each row to a size of 1.
    use_idf, smooth_idf : bool
        Weigh rare terms more, and count one more text that holds every term.
    sublinear_tf : bool
        Take 1 + ln of each count.

    Attributes
    ----------
    vocabulary_ : dict
        Each term's column.
    idf_ : ndarray

    Examples
    --------
    >>> tamis.TfidfVectorizer().fit(["猫喜欢鱼", "狗喜欢肉"]).get_feature_names_out().tolist()
    ['喜欢', '狗', '猫', '肉', '鱼']
    """

    _unsupported = (
        "input",
        "encoding",
        "decode_error",
        "strip_accents",
        "lowercase",
        "preprocessor",
        "tokenizer",
        "analyzer",
        "token_pattern",
    )

    def __init__(
        self,
        *,
        stem: bool = False,
        protect: Words = None,
        stop_words: Words = None,
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Mapping[str, int] | Iterable[str] | None = None,
        binary: bool = False,
        dtype: Any = np.float64,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
        n_jobs: int | None = None,
        input: str = "content",
        encoding: str = "utf-8",
        decode_error: str = "strict",
        strip_accents: None = None,
        lowercase: bool = True,
        preprocessor: None = None,
        tokenizer: None = None,
        analyzer: str = "word",
        token_pattern: None = None,
    ) -> None:
        self._store(locals())

    def fit(self, raw_documents: Any, y: Any = None) -> Self:
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        self._refuse_unsupported()
        texts = _documents(raw_documents)
        with CoreErrors():
            self._terms, idf, weights = _core.fit_terms(
                texts,
                self._term_rules(),
                self._given_terms(),
                self._limits(len(texts)),
                self._weighting(np.empty(0)),
                bool(self.use_idf),
                bool(self.smooth_idf),
                threads_of(self.n_jobs),
            )
        self.vocabulary_ = {term: column for column, term in enumerate(self._terms.terms())}
        if not self.vocabulary_:
            raise ValueError(
                "no term is left: the texts have no words, or stop_words, min_df and max_df rule them all out"
            )
        if self.use_idf:
            self.idf_ = idf
        return self._matrix(weights)

    def transform(self, raw_documents: Any) -> Any:
        check_is_fitted(self, "vocabulary_")
        weighting = self._weighting(np.ascontiguousarray(self.idf_ if self.use_idf else [], float))
        return self._matrix(
            _core.weigh_terms(
                _documents(raw_documents), self._term_rules(), self._terms, weighting, threads_of(self.n_jobs)
            )
        )

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self, "vocabulary_")
        return np.array(list(self.vocabulary_), dtype=object)

    def _term_rules(self) -> _core.TermRules:
        shortest, longest = self.ngram_range
        shortest = count("ngram_range's start", shortest, least=1)
        return _rules(
            self.stem, self.protect, self.stop_words, (shortest, count("ngram_range's end", longest, least=shortest))
        )

    def _given_terms(self) -> _core.Vocabulary | None:
        given = self.vocabulary
        if isinstance(given, Mapping):
            if sorted(given.values()) != list(range(len(given))):
                raise ValueError("vocabulary must number its terms from 0, each once")
            given = sorted(given, key=given.__getitem__)
        return None if given is None else _core.Vocabulary(sorted(given) if isinstance(given, set) else list(given))

    def _limits(self, documents: int) -> _core.TermLimits:
        fewest, most = (
            count(name, value, least=0) if isinstance(value, Integral) else between(name, value, 0, 1) * documents
            for name, value in (("min_df", self.min_df), ("max_df", self.max_df))
        )
        return _core.TermLimits(
            fewest, most, 2**62 if self.max_features is None else count("max_features", self.max_features, least=1)
        )

    def _weighting(self, idf: NDArray[np.float64]) -> _core.Weighting:
        return _core.Weighting(
            idf, self._choice("norm", {None: 0, "l1": 1, "l2": 2}), bool(self.binary), bool(self.sublinear_tf)
        )

    def _matrix(self, parts: tuple[Any, Any, Any]) -> Any:
        if np.dtype(self.dtype) not in (np.float32, np.float64):
            raise ValueError("dtype must be float32 or float64")
        values, terms, starts = parts
        return csr_matrix((values, terms.view(np.int32), starts), (len(starts) - 1, len(self.vocabulary_)), self.dtype)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
