import copy
import importlib
import pickle

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import ball, blob

V, F = ball(40)
BATCH = blob(40)[0] + np.random.default_rng(0).normal(0, 0.02, (2, 3, 40, 3))
ON_GPU = pytest.param("cuda", marks=pytest.mark.skipif(not flo.devices()[1].usable, reason="there is no GPU"))


DIRECTION = np.random.default_rng(2).normal(size=(40, 3))


def loss_of(terms):
    return terms.bending + 3 * terms.distortion + 2 * terms.area + terms.volume**2


def loss_gradient(x):
    energies = flo.Energies(V, F)
    return energies.gradient(x, bending=1, distortion=3, area=2, volume=2 * energies(x).volume)


def loss_product():
    return (
        loss_gradient(BATCH[0, 0] + 1e-6 * DIRECTION) - loss_gradient(BATCH[0, 0] - 1e-6 * DIRECTION)
    ) / 2e-6


def test_the_hessians_product_follows_the_laws_of_scaling():
    energies = flo.Energies(V, F)
    for name, degree in {"bending": 0, "distortion": 0, "area": 2, "volume": 3}.items():
        expected = (degree - 1) * energies.gradient(BATCH, **{name: 1})
        assert_allclose(energies.hessian_product(BATCH, BATCH, **{name: 1}), expected, atol=1e-9)


def test_values_are_those_of_compare_and_keep_the_batchs_shape_and_type():
    energies = flo.Energies(V, F)
    figures = flo.compare(V, BATCH[1, 2], F)
    terms = energies(np.float32(BATCH))
    assert terms.bending.shape == (2, 3) and terms.bending.dtype == np.float32
    assert terms.bending[1, 2] == pytest.approx(figures.energy, rel=1e-5)
    assert energies(BATCH[1, 2]).distortion == pytest.approx(figures.distortion)
    assert energies(BATCH[:0]).area.shape == (0, 3)


def test_gradients_follow_the_laws_of_scaling():
    energies = flo.Energies(V, F)
    for name, degree in {"bending": 0, "distortion": 0, "area": 2, "volume": 3}.items():
        gradient = energies.gradient(BATCH, **{name: 1})
        assert np.abs(gradient).max() > 1e-3
        assert_allclose((gradient * BATCH).sum((-2, -1)), degree * getattr(energies(BATCH), name), atol=1e-10)


def test_the_preconditioner_is_symmetric_and_positive():
    energies = flo.Energies(V, F)
    a, b = np.random.default_rng(1).normal(size=(2, 40, 3))
    moves = energies.precondition(np.array([a, b]), length=0.5)
    assert np.vdot(a, moves[0]) > 0 and np.vdot(a, moves[1]) == pytest.approx(np.vdot(b, moves[0]), rel=1e-3)


def test_wrong_arrays_are_refused():
    for wrong in (V[:-1], V[:, :2], V[0], V * np.nan):
        with pytest.raises(flo.InputError):
            flo.Energies(V, F)(wrong)


@pytest.mark.parametrize("device", ["cpu", ON_GPU])
def test_torch_passes_its_own_gradient_check(device):
    torch = pytest.importorskip("torch")
    reference = torch.tensor(V, device=device, requires_grad=True)
    energies = importlib.import_module("flo.torch").Energies(reference, torch.tensor(F, device=device))
    x = torch.tensor(BATCH[0], device=device, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: tuple(energies(x)), x)

    single = x.detach().float().transpose(0, 1).contiguous().transpose(0, 1).requires_grad_()
    energies(single).bending.sum().backward()
    expected = flo.Energies(V, F).gradient(BATCH[0], bending=1)
    assert_allclose(single.grad.cpu(), expected, atol=1e-5)
    assert torch.equal(energies.bending_with_gradient(single)[1], single.grad)
    loss = energies(x[0]).bending
    loss += 1
    assert loss.item() == pytest.approx(energies.bending_with_gradient(x[0])[0].item() + 1)
    moves = energies.precondition(single.grad)
    assert moves.device == x.device and moves.dtype == torch.float32
    assert_allclose(moves.cpu(), flo.Energies(V, F).precondition(expected), atol=1e-4)
    assert_allclose(energies(x.detach()).area.cpu(), flo.Energies(V, F)(BATCH[0]).area)
    with pytest.raises(flo.InputError, match="float16"):
        energies(x.half())


@pytest.mark.filterwarnings("ignore:.*torch.jit", "ignore:Converting a tensor")
@pytest.mark.parametrize("device", ["cpu", ON_GPU])
def test_torchs_second_derivatives_are_right_in_every_mode(device):
    torch = pytest.importorskip("torch")
    func, functional = torch.func, torch.autograd.functional
    energies = importlib.import_module("flo.torch").Energies(torch.tensor(V, device=device), F)
    batch, v = torch.tensor(BATCH[0], device=device), torch.tensor(DIRECTION, device=device)
    x = batch[0]

    def loss(x):
        return loss_of(energies(x))

    slope = np.sum(loss_gradient(BATCH[0, 0]) * DIRECTION)
    assert functional.jvp(loss, x, v)[1].item() == pytest.approx(slope)
    assert func.jvp(loss, (x,), (v,))[1].item() == pytest.approx(slope)
    assert_allclose(
        func.vmap(func.grad(loss))(batch).cpu(), [loss_gradient(own) for own in BATCH[0]], atol=1e-9
    )
    for product in (
        functional.hvp(loss, x, v)[1],
        functional.vhp(loss, x, v)[1],
        func.jvp(func.grad(loss), (x,), (v,))[1],
        func.grad(lambda x: func.jvp(loss, (x,), (v,))[1])(x),
        (func.hessian(loss)(x) * v).sum((-2, -1)),
        func.jacfwd(lambda x: func.jvp(loss, (x,), (v,))[1])(x),
    ):
        assert_allclose(product.cpu(), loss_product(), atol=1e-5)
    assert torch.autograd.gradgradcheck(
        lambda x: tuple(energies(x)), x.clone().requires_grad_(), check_fwd_over_rev=True, fast_mode=True
    )
    with pytest.raises(flo.OptionError, match="third derivatives"):
        func.jvp(func.grad(lambda x: func.jvp(loss, (x,), (v,))[1]), (x,), (v,))
    if hasattr(torch.jit, "trace"):
        with pytest.raises(flo.OptionError, match="trace"):
            torch.jit.trace(loss, x)


@pytest.mark.parametrize("device", ["cpu", ON_GPU])
def test_jaxs_second_derivatives_are_right_in_every_mode(device):
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices(device)[0]), jax.enable_x64(True):
        energies = importlib.import_module("flo.jax").Energies(jax.numpy.asarray(V), F)
        x, v = jax.numpy.asarray(BATCH[0, 0]), jax.numpy.asarray(DIRECTION)

        def loss(x):
            return loss_of(energies(x))

        def slope(x):
            return jax.jvp(loss, (x,), (v,))[1]

        assert slope(x) == pytest.approx(np.sum(loss_gradient(BATCH[0, 0]) * DIRECTION))
        for product in (
            jax.jvp(jax.grad(loss), (x,), (v,))[1],
            jax.grad(lambda x: (jax.grad(loss)(x) * v).sum())(x),
            jax.jit(jax.grad(slope))(x),
            jax.jit(jax.jacfwd(slope))(x),
            (jax.jit(jax.hessian(loss))(x) * v).sum((-2, -1)),
        ):
            assert_allclose(product, loss_product(), atol=1e-5)
        with pytest.raises(flo.OptionError, match="third derivatives"):
            jax.jvp(jax.grad(slope), (x,), (v,))


@pytest.mark.parametrize("module", ["flo", "flo.torch", "flo.jax"])
def test_energies_can_be_pickled_and_copied(module):
    library = pytest.importorskip(module.removeprefix("flo."))
    x = library.tensor(BATCH[0]) if module == "flo.torch" else np.float32(BATCH[0])
    energies = importlib.import_module(module).Energies(V, F, threads=1)
    if module == "flo.jax":
        x = library.device_put(x, library.devices("cpu")[0])
    expected = energies(x).distortion
    for other in (pickle.loads(pickle.dumps(energies)), copy.deepcopy(energies), copy.copy(energies)):
        assert type(other) is type(energies) and (other(x).distortion == expected).all()


@pytest.mark.parametrize("device", ["cpu", ON_GPU])
def test_jax_passes_its_own_gradient_check_under_jit_and_vmap(device):
    jax = pytest.importorskip("jax")
    check_grads = importlib.import_module("jax.test_util").check_grads
    with jax.default_device(jax.devices(device)[0]):
        energies = importlib.import_module("flo.jax").Energies(jax.numpy.asarray(V), F)
        with jax.enable_x64(True):
            check_grads(jax.jit(energies), (jax.numpy.asarray(BATCH),), order=1, modes=["rev"], eps=1e-6)

        gradient = jax.grad(lambda x: energies(2 * x).bending)
        moves = jax.jit(jax.vmap(lambda x: energies.precondition(gradient(x))))(np.float32(BATCH[0] / 2))
    plain = flo.Energies(V, F)
    assert moves.dtype == np.float32
    assert_allclose(moves, plain.precondition(plain.gradient(BATCH[0], bending=2)), atol=1e-4)
