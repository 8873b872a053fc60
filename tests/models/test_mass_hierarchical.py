import numpy as np
import pytest
from scipy import stats

from pitchcast.models.mass import Draws, HierarchicalRegression
from pitchcast.models.mass.diagnostics import residual_autocorrelation, summarise


def simulate(rng, *, units=8, rows=25, covariates=3, prior_scale=1.0):
    """Data, and the parameters behind them, drawn from the model's priors by scipy."""
    traits = np.column_stack([np.ones(units), np.arange(units) % 2])
    freedom = covariates + 3
    v_beta = stats.invwishart.rvs(freedom, freedom * prior_scale * np.eye(covariates), 1, rng)
    theta = stats.matrix_normal.rvs(rowcov=v_beta, colcov=100 * np.eye(2), random_state=rng)
    beta = traits @ theta.T + rng.multivariate_normal(np.zeros(covariates), v_beta, units)
    unit = np.repeat(np.arange(units), rows)
    x = np.column_stack([np.ones(len(unit)), 0.02 * rng.normal(size=(len(unit), covariates - 1))])
    x[unit < 2, -1] = 0  # As for goalkeepers, who never shoot.
    # The prior of tau is scaled by the data, so it cannot be drawn from beforehand.
    tau = rng.uniform(0.5, 2, units)
    y = (x * beta[unit]).sum(axis=1) + rng.normal(0, np.sqrt(tau[unit]))
    return {"x": x, "y": y, "units": unit, "traits": traits}, Draws(beta, tau, theta, v_beta)


def test_intervals_cover_the_parameters_that_generated_the_data():
    rng = np.random.default_rng(0)
    ranks = []
    for seed in range(100):
        data, truth = simulate(rng)
        draws = HierarchicalRegression(chains=1, sweeps=200, random_state=seed).fit(**data).draws_
        ranks.append([(d[0] < t).mean(axis=0) for d, t in zip(draws, truth, strict=True)])
    for name, rank in zip(Draws._fields, zip(*ranks, strict=True), strict=True):
        distance = np.abs(np.array(rank) - 0.5)
        assert (distance <= 0.45).mean() == pytest.approx(0.9, abs=0.05), name
        assert (distance <= 0.25).mean() == pytest.approx(0.5, abs=0.08), name


def test_the_collapsed_sampler_has_the_plain_one_s_posterior_and_mixes_faster():
    data, _ = simulate(np.random.default_rng(1))
    data["x"][:, 1:] *= 10
    plain, collapsed = (
        HierarchicalRegression(sweeps=1000, collapse=collapse, random_state=0).fit(**data).draws_
        for collapse in (False, True)
    )
    for name in ("beta", "tau", "theta"):
        slow, fast = (summarise(getattr(draws, name)) for draws in (plain, collapsed))
        error = np.sqrt(slow["sd"] ** 2 / slow["ess"] + fast["sd"] ** 2 / fast["ess"])
        assert (abs(slow["mean"] - fast["mean"]) < 4 * error).all()
        np.testing.assert_allclose(slow["sd"], fast["sd"], rtol=0.15)
    assert summarise(collapsed.theta)["ess"].min() > 2 * summarise(plain.theta)["ess"].min()


def test_plenty_of_data_gives_each_unit_its_least_squares_fit():
    data, _ = simulate(np.random.default_rng(2), rows=2000)
    data["x"][:, 1:] *= 50
    beta = HierarchicalRegression(sweeps=100, random_state=0).fit(**data).draws_.beta
    rows = data["units"] == 5
    expected = np.linalg.lstsq(data["x"][rows], data["y"][rows])[0]
    np.testing.assert_allclose(beta[:, :, 5].mean(axis=(0, 1)), expected, atol=0.02)


def test_a_smaller_prior_scale_pools_more():
    data, _ = simulate(np.random.default_rng(3), prior_scale=0.01)
    tight, loose = (
        HierarchicalRegression(sweeps=100, prior_scale=scale, random_state=0).fit(**data).draws_
        for scale in (0.01, 1)
    )
    alike = np.s_[:, :, ::2]
    assert tight.beta[alike].std(axis=2).mean() < loose.beta[alike].std(axis=2).mean() / 3


def test_a_seed_fixes_the_draws_and_units_may_have_one_row_or_none():
    data = {"x": np.ones((3, 1)), "y": [1, 2, 2], "units": [0, 1, 1], "traits": np.ones((3, 1))}
    first, again, other = (
        HierarchicalRegression(sweeps=20, random_state=seed).fit(**data).draws_.beta
        for seed in (0, 0, 1)
    )
    assert first.shape == (4, 10, 3, 1)
    assert np.isfinite(first).all()
    assert (first == again).all()
    assert (first != other).all()
    assert (first[0] != first[1]).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"y": [1, np.nan]}, "finite"), ({"units": [0, 2]}, "from 0 to 1"), ({"y": [1]}, r"y \(1,\)")],
)
def test_bad_data_are_named(change, message):
    data = {"x": np.ones((2, 1)), "y": [1, 2], "units": [0, 1], "traits": np.ones((2, 1))}
    with pytest.raises(ValueError, match=message):
        HierarchicalRegression().fit(**data | change)


def test_r_hat_is_gelman_and_rubin_s_on_split_chains():
    draws = np.random.default_rng(0).normal(size=(4, 200)) + np.linspace(0, 3, 200)
    halves = draws.reshape(8, 100)
    within, between = halves.var(axis=1, ddof=1).mean(), halves.mean(axis=1).var(ddof=1)
    expected = np.sqrt((0.99 * within + between) / within)
    assert summarise(draws)["r_hat"].item() == pytest.approx(expected)
    assert expected > 1.1


def test_autocorrelation_is_measured_within_units():
    rng = np.random.default_rng(0)
    series = np.zeros((4000, 2))
    for step in range(1, 4000):
        series[step] = 0.6 * series[step - 1] + rng.normal(size=2)
    interleaved = residual_autocorrelation(series.ravel(), np.tile([0, 1], 4000))
    assert interleaved == pytest.approx(0.6, abs=0.03)
