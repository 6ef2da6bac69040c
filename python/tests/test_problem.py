import gc
import weakref

import flo
import numpy as np
import pytest
from flo import constraints, terms
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from shapes import ball, blob, hill

V, F = ball(400)
PLACES = blob(400)[0]
ON_GPU = pytest.param("cuda", marks=pytest.mark.skipif(not flo.devices()[1].usable, reason="there is no GPU"))


def fitted(term, weight=100, start=V, **options):
    problem = flo.Problem(start, F, **options)
    problem.add(terms.Helfrich())
    problem.add(term, weight / len(V))
    return problem.solve()


def misfit(x, places=PLACES):
    return ((x - places) ** 2).sum() / 2, x - places


def test_a_vesicle_reports_its_terms_and_multipliers():
    start = V * [1, 1, 0.35]
    problem = flo.Problem(start * np.sqrt(4 * np.pi / flo.Energies(start, F)(start).area), F)
    assert problem.add(terms.Helfrich(), weight=4 * np.pi) == "helfrich"
    problem.hold(constraints.Volume(reduced=0.65))
    _, report = problem.solve()
    expected = flo.minimize(start, F, volume=0.65).report.figures
    assert report.converged and list(problem.terms()) == [
        "helfrich",
        "folds",
        "sliding",
        "stretching",
        "contact",
    ]
    assert problem.terms()["helfrich"].value == pytest.approx(expected["helfrich_energy"], rel=1e-3)
    assert problem.constraints()["area"].multiplier == pytest.approx(expected["tension"], rel=0.02)
    assert report.figures["volume_multiplier"] == pytest.approx(expected["pressure"], rel=0.02)


@pytest.mark.parametrize(
    "stiffness", [None, 1.0, np.ones(400), np.tile(np.eye(3), (400, 1, 1)), flo.Stiffness(1, [[0, 1]], 1e-3)]
)
def test_a_function_is_the_built_in_springs_with_any_form_of_stiffness(stiffness):
    expected, built_in = fitted(terms.Springs(PLACES), 1e4)
    positions, report = fitted(lambda x: (*misfit(x), stiffness), 1e4)
    assert_allclose(positions, expected, atol=1e-3)
    assert report.named_iterations["descent"] <= 1.3 * built_in.named_iterations["descent"]


def test_a_function_can_be_the_only_term():
    problem = flo.Problem(V * [1, 1, 0.35], F)
    problem.add(misfit)
    assert_allclose(problem.solve().positions, PLACES, atol=1e-6)


@settings(max_examples=8)
@given(st.floats(-6, 6), st.integers(0, 99))
def test_a_function_works_in_the_callers_order_and_units(exponent, seed):
    scale, order = 10**exponent, np.random.default_rng(seed).permutation(len(V))
    problem = flo.Problem(scale * (V[order] + 5), np.argsort(order)[F])
    problem.add(terms.Helfrich())
    problem.add(lambda x: misfit(x, scale * (PLACES[order] + 5)), 100 / len(V) / scale**2)
    assert_allclose(problem.solve().positions / scale - 5, fitted(misfit).positions[order], atol=5e-3)


def test_the_copies_on_a_seam_move_as_one_and_their_forces_add_up():
    soup, corners = V[F].reshape(-1, 3), np.arange(F.size).reshape(-1, 3)
    shares = 1 / np.bincount(F.ravel())[F.ravel(), None]
    problem = flo.Problem(soup, corners)
    problem.add(terms.Helfrich())
    problem.add(
        lambda x: (np.sum(shares * (x - PLACES[F.ravel()]) ** 2) / 2, shares * (x - PLACES[F.ravel()])),
        100 / len(V),
    )
    assert_allclose(problem.solve().positions, fitted(misfit).positions[F.ravel()], atol=5e-3)


@pytest.mark.parametrize("device", ["cpu", ON_GPU])
def test_torch_functions_get_tensors_on_their_device(device):
    torch = pytest.importorskip("torch")
    places = torch.tensor(PLACES, device=device)

    def own(x):
        assert x.device == places.device
        value = ((x.requires_grad_() - places) ** 2).sum() / 2
        return value, torch.autograd.grad(value, x)[0]

    start = torch.tensor(V, device=device, requires_grad=True)
    assert flo.check_gradient(own, start, F) < 1e-6
    assert_allclose(
        torch.as_tensor(fitted(own, start=start).positions).cpu(), fitted(misfit).positions, atol=1e-3
    )


@pytest.mark.filterwarnings("ignore:the result is float64")
@pytest.mark.parametrize("device", ["cpu", ON_GPU])
def test_jax_functions_get_doubles_on_their_device(device):
    jax = pytest.importorskip("jax")
    start = jax.device_put(np.float32(V), jax.devices(device)[0])
    own = jax.jit(jax.value_and_grad(lambda x: ((x - PLACES) ** 2).sum() / 2))
    assert flo.check_gradient(own, start, F) < 1e-6
    assert_allclose(fitted(own, start=start).positions, fitted(misfit).positions, atol=1e-3)


def test_every_built_in_term_passes_the_check_and_a_wrong_gradient_does_not():
    given = {
        "Springs": [{3: (1, 2, 3)}],
        "LineTension": [V[:, 2] > 0.3],
        "AreaFloor": [2.0],
        "Points": [2 * V],
    }
    for name in set(terms.__all__) - {"Term"}:
        assert flo.check_gradient(getattr(terms, name)(*given.get(name, [])), PLACES, F) < 1e-6, name
    assert flo.check_gradient(lambda x: (misfit(x)[0], 2 * misfit(x)[1]), V, F) == pytest.approx(0.5)
    with pytest.warns(flo.FloWarning, match="check_gradient"):
        assert fitted(lambda x: (misfit(x)[0], -misfit(x)[1])).report.status == "stalled"


def test_the_force_on_a_target_is_the_slope_of_the_energy():
    sheet, faces = hill(21)
    sheet[:, 2] = 0

    def pulled(height):
        problem = flo.Problem(
            sheet, faces, clamp=True, targets={220: sheet[220] + [0, 0, height]}, tolerance=1e-7
        )
        problem.add(terms.Helfrich())
        problem.add(terms.Tension(0.1))
        positions, report = problem.solve()
        assert_array_equal(positions[220], sheet[220] + [0, 0, height])
        assert -problem.forces()[220, 2] == pytest.approx(report.figures["force"], rel=1e-3)
        return report.figures

    assert pulled(0.1)["force"] == pytest.approx(
        (pulled(0.11)["total"] - pulled(0.09)["total"]) / 0.02, rel=0.01
    )


def test_a_sphere_has_its_modes():
    problem = flo.Problem(*ball(1500))
    problem.add(terms.Helfrich())
    values, shapes = problem.modes(16)
    assert shapes.shape == (16, 1500, 3) and np.abs(values[:4]).max() < 0.02 * values[4]
    assert_allclose(values[9:], 5 * values[4:9].mean(), rtol=0.05)


def test_it_goes_on_from_where_it_stopped():
    problem = flo.Problem(V * [1, 1, 2], F)
    problem.add(terms.Helfrich())
    problem.hold(constraints.Volume(reduced=0.9))
    assert problem.solve(progress=lambda report: False).report.status == "cancelled"
    first = problem.solve().report
    problem.hold(constraints.Volume(reduced=0.8))
    second = problem.solve().report
    assert first.converged and second.converged and second.energy > first.energy + 0.1


def test_faults_are_named_and_leave_the_problem_usable():
    problem = flo.Problem(V, F)
    problem.add(terms.Helfrich())
    for function, error, message in [
        (lambda x: 1.0, flo.InputError, "must return"),
        (lambda x: (1.0, x[1:]), flo.InputError, "399 rows"),
        (lambda x: (x, x), flo.InputError, "must be a number"),
        (lambda x: (np.nan, x), flo.InputError, "not finite"),
        (lambda x: (1.0, x, np.ones(3)), flo.InputError, "stiffness must be"),
        (lambda x: (1.0, problem.positions()), flo.OptionError, "cannot use the problem"),
        (lambda x: 1 / 0, ZeroDivisionError, "division"),
    ]:
        name = problem.add(function)
        with pytest.raises(error, match=message):
            problem.solve()
        problem.set_weight(name, 0)
    with pytest.raises(flo.OptionError, match="a term is"):
        problem.add(terms.Helfrich)
    assert problem.solve().report.converged


def test_a_problem_that_its_function_refers_to_is_collected():
    def make():
        problem = flo.Problem(V, F)
        problem.add(lambda x: (id(problem), x))
        return weakref.ref(problem)

    problem = make()
    gc.collect()
    assert problem() is None
