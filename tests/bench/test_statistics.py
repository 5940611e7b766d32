import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from tig_bench.statistics import clustered_mean, macro_f1


@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(0, 6)), min_size=3, max_size=60))
def test_clustered_mean_agrees_with_statsmodels(pairs):
    values, clusters = map(np.array, zip(*pairs, strict=True))
    ours = clustered_mean(values.tolist(), clusters.tolist())
    assume(ours.clusters > 1 and ours.stderr > 1e-9)
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    assert (ours.mean, ours.stderr, ours.p_value) == pytest.approx((fit.params[0], fit.bse[0], fit.pvalues[0]))
    assert ours.interval == pytest.approx(tuple(fit.conf_int()[0]))


def test_one_match_has_no_error():
    estimate = clustered_mean([0, 1, 1], "aaa")
    assert (estimate.stderr, estimate.interval, estimate.share_interval, estimate.p_value) == (None,) * 4


def test_no_right_answer_does_not_mean_certainty():
    assert clustered_mean([0] * 100, range(100)).share_interval == pytest.approx((0, 0.0362), abs=1e-4)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([*"abcd", None])), min_size=1))
def test_macro_f1_agrees_with_scikit_learn(pairs):
    labels, answers = [label for label, _ in pairs], [answer or "-" for _, answer in pairs]
    expected = f1_score(labels, answers, labels=sorted({*labels, *answers} - {"-"}), average="macro")
    assert macro_f1(pairs) == pytest.approx(expected)
