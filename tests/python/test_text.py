"""Words, stems and tf-idf. The texts are made up."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.feature_extraction import text

import tamis

RNG = np.random.default_rng(0)
DOCUMENTS = [" ".join(f"W{word}" for word in RNG.zipf(1.4, RNG.integers(0, 60)) % 500) for _ in range(1500)]


def reviews(count=900):
    rng = np.random.default_rng(1)
    liked = rng.random(count) < 0.5
    filler = ["今天", "我们", "米饭", "包装", "晚上", "朋友", "一起", "价格", "味道", "店家", "时间", "外卖"]
    verdicts = np.where(liked ^ (rng.random(count) < 0.05), "好吃", "失望")
    texts = ["".join([*rng.choice(filler, 4), verdict, *rng.choice(filler, 3)]) for verdict in verdicts]
    return pd.DataFrame({"review": texts, "noise": rng.normal(size=count), "liked": liked.astype(int)})


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("猫喜欢鱼", "猫 喜欢 鱼"),
        ("我的iPhone很好！５Ｇ手机", "我的 iphone 很好 5g 手机"),
        ("Don’t pay $1,200.50 -- it's a rip-off... 'really'", "don't pay 1,200.50 it's a rip off really"),
        ("STRASSE Straße ﬁne cafe\u0301", "strasse strasse fine café"),
        ("end.Start __ snake_case 😀", "end start snake_case"),
        (" \n", ""),
    ],
)
def test_words(sentence, words):
    assert tamis.tokenize(sentence) == words.split()


def test_protected_terms_and_stop_words():
    protect = ["C++", "黄焖鸡", "黄焖鸡米饭", "machine learning", "run", "news"]
    found = tamis.tokenize(
        "The c++ and Machine Learning: 吃黄焖鸡米饭 rerun running", True, protect=protect, stop_words="english"
    )
    assert found == ["c++", "machine learning", "吃", "黄焖鸡米饭", "rerun", "run"]
    assert tamis.tokenize("not the end", stop_words="english") == ["not", "end"]


@pytest.mark.parametrize(
    "pair",
    [
        "caresses:caress",
        "ponies:poni",
        "ties:tie",
        "gas:gas",
        "agreed:agre",
        "proceed:proceed",
        "hopping:hop",
        "hoping:hope",
        "added:add",
        "dying:die",
        "evening:evening",
        "relational:relat",
        "generously:generous",
        "universal:universal",
        "geologist:geolog",
        "electrical:electr",
        "adoption:adopt",
        "controlling:control",
        "skies:sky",
        "by:by",
        "cats':cat",
        "pasted:paste",
    ],
)
def test_stems(pair):
    word, stem = pair.split(":")
    assert tamis.stem(word) == stem


def test_irregular_forms_join_their_words_unless_they_are_words_too():
    assert tamis.tokenize("ran mice went women children was", True) == tamis.tokenize(
        "run mouse go woman child be", True
    )
    assert tamis.tokenize("ground left", True) == ["ground", "left"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 2), "min_df": 3, "sublinear_tf": True},
        {"ngram_range": (2, 3), "max_df": 0.1, "norm": "l1", "smooth_idf": False},
        {"max_features": 5, "binary": False, "norm": None, "use_idf": False},
        {"binary": True, "stop_words": ["w1", "w3"], "ngram_range": (1, 2), "dtype": np.float32},
        {"vocabulary": ["w9", "w2", "absent"]},
    ],
    ids=str,
)
def test_tfidf_agrees_with_scikit_learn(options):
    ours, theirs = (module.TfidfVectorizer(**options) for module in (tamis, text))
    for method, documents in (("fit_transform", DOCUMENTS[:1200]), ("transform", DOCUMENTS[1200:])):
        found, expected = (getattr(each, method)(documents) for each in (ours, theirs))
        assert (type(found), found.dtype, found.shape) == (type(expected), expected.dtype, expected.shape)
        assert abs(found - expected).max() < 1e-6
    assert ours.vocabulary_ == theirs.vocabulary_


def test_the_vectorizer_takes_columns_with_gaps_and_can_be_copied():
    fitted = tamis.TfidfVectorizer(n_jobs=1).fit(DOCUMENTS)
    expected = fitted.transform(["w1 w2", ""]).toarray()
    for copy in (pickle.loads(pickle.dumps(fitted)), clone(fitted).set_params(n_jobs=2).fit(DOCUMENTS)):
        for column in (pd.Series(["w1 w2", None]), pl.Series(["w1 w2", None]), iter(["w1 w2", np.nan])):
            assert (copy.transform(column).toarray() == expected).all()
    with pytest.raises(ValueError, match="analyzer is not supported"):
        tamis.TfidfVectorizer(analyzer="char").fit(DOCUMENTS)
    with pytest.raises(TypeError, match="expected text"):
        fitted.transform([3])


def test_the_step_agrees_with_scikit_learn_and_learns_nothing_from_new_rows():
    step = {"name": "text", "columns": ["t"], "pairs": False, "stem": False, "min_count": 20}
    recipe = tamis.Recipe([step]).fit(pd.DataFrame({"t": DOCUMENTS[:1200]}))
    theirs = text.TfidfVectorizer(min_df=20).fit(DOCUMENTS[:1200])
    found = recipe.transform(pd.DataFrame({"t": DOCUMENTS[1200:]}))
    assert list(found) == [f"t_{term}" for term in theirs.get_feature_names_out()]
    assert_allclose(found, theirs.transform(DOCUMENTS[1200:]).toarray())


def test_prep_uses_chinese_text_and_names_its_significant_terms(shell):
    report = shell.json(
        "prep", shell.save(reviews()), "-t", "liked", "--words", shell.save("\ufeff包装\r\n\r\n", "words.txt")
    )
    review = report["columns"][0]
    assert (review["kind"], review["kept"]) == ("text", True)
    assert {term["term"]: term["r"] > 0 for term in review["terms"][:2]} == {"好吃": True, "失望": False}
    assert report["score"]["selected"] > 0.9
    assert json.loads((shell.folder / "prepared/recipe.json").read_text())["steps"][-1]["options"]["protect"] == [
        "包装"
    ]
    shell.run("apply", "prepared/recipe.json", "in.csv", "-o", "again.csv")
    again, prepared = (
        shell.table(name).drop(columns="review_ngrams") for name in ("again.csv", "prepared/prepared.csv")
    )
    assert again.equals(prepared)


def test_text_that_says_nothing_is_dropped_and_scores_nothing():
    x = np.random.default_rng(2).normal(size=(2, len(DOCUMENTS)))
    report = tamis.prepare(pd.DataFrame({"t": DOCUMENTS, "x": x[0], "y": x.sum(axis=0)}), "y").report
    assert [(column["kind"], column["kept"]) for column in report.columns] == [("text", False), ("number", True)]
    assert report.score["all"] < 0.55


def test_tokens_prints_a_line_for_each_line_or_cell(shell):
    content = "The mice RAN\r\n\r\n猫喜欢鱼"
    assert (
        shell.run("tokens", shell.save(content, "a.txt"), "--stem", "--stop-words", "english")
        == "mous run\n\n猫 喜欢 鱼\n"
    )
    assert "--encoding" in shell.refusal("tokens", shell.save(content.encode("gbk"), "b.txt"))
    assert shell.run("tokens", "b.txt", "--encoding", "gbk").endswith("猫 喜欢 鱼\n")
    assert shell.run("tokens", shell.save('n,t\n1,"a,\nb"\n2,\n'), "t", "--json") == '["a","b"]\n[]\n'


def test_repeated_texts_do_not_vouch_for_each_other():
    rng = np.random.default_rng(0)
    texts = pd.DataFrame({"t": [each for each in DOCUMENTS if len(each) > 40][:500], "y": rng.integers(0, 2, 500)})
    frame = texts.sample(2500, replace=True, random_state=0).assign(x=rng.normal(size=2500))
    report = tamis.prepare(frame, "y").report
    assert report.score["all"] < 0.6
    assert "terms" not in report.columns[0]


def test_word_lists_as_people_have_them(shell):
    lists = ["--words", shell.save("黄焖鸡 100 n\n", "w.txt"), "--stop-words", shell.save("e-mail\n", "s.txt")]
    assert shell.run("tokens", shell.save("黄焖鸡 E-mail 5，10", "a.txt"), *lists) == "黄焖鸡 5 10\n"
