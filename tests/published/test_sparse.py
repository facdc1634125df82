import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import kstest

from genrecrawl.published.clustering.sparse import SparseRows
from genrecrawl.published.revisit.study import kolmogorov_smirnov


@pytest.mark.parametrize("shape", [(1, 1), (5, 3), (700, 9)])
def test_sparse_rows_compute_as_a_dense_matrix_does(shape):
    random = np.random.default_rng(0)
    dense = (random.random(shape) * (random.random(shape) < 0.25)).astype(np.float32)
    packed = csr_array(dense)
    sparse = SparseRows(packed.data, packed.indices, packed.indptr, shape[1])
    rows, columns = (random.permutation(size)[: size // 2 + 1] for size in shape)
    for ours, known in (
        (sparse, dense),
        (sparse[rows].with_columns(columns), dense[rows][:, columns]),
    ):
        left, right = random.random((4, len(known))), random.random((known.shape[1], 4))
        for factor in right, right[:, 0]:
            assert np.allclose(ours @ factor, known @ factor)
        for factor in left, left[0]:
            assert np.allclose(factor @ ours, factor @ known)


@pytest.mark.parametrize("count", [30, 400, 5000])
@pytest.mark.parametrize("power", [1.0, 1.1, 1.6])
def test_the_p_value_is_near_the_exact_one(count, power):
    quantiles = np.random.default_rng(count).random(count) ** power
    exact = kstest(quantiles, "uniform")
    distance, p_value = kolmogorov_smirnov(quantiles)
    assert distance == pytest.approx(exact.statistic)
    assert p_value == pytest.approx(exact.pvalue, rel=0.05, abs=1e-4)
