"""The ensemble's posterior for NumPyro and nutpie, each written the way that it runs fastest.

Both functions compile and warm up, and return a function that gives draws and the CPU seconds of those alone.
"""

import time
from collections.abc import Callable

import jax
import numpy as np
import numpyro
import nutpie
from numba import njit
from numpyro.distributions import Dirichlet
from numpyro.infer import MCMC, NUTS
from numpyro.infer.hmc import HMCState
from nutpie.compiled_pyfunc import from_pyfunc

from firehorizon.models.fire.forests.posterior import normalised

type Likelihoods = tuple[np.ndarray, np.ndarray]
type Sampler = Callable[[int], tuple[np.ndarray, float]]

DRAWS, WARM_UP = 4000, 500


def by_numpyro(data: Likelihoods) -> Sampler:
    _, trees, models = data[0].shape

    def model() -> None:
        v = numpyro.sample("v", Dirichlet(np.ones(models)))
        for name, likelihood in zip("uw", data, strict=True):
            # With months last, XLA runs the double sum faster than as an einsum or with either weight last.
            by_tree = likelihood.transpose(1, 2, 0).reshape(trees, -1)
            mixed = v @ (numpyro.sample(name, Dirichlet(np.ones(trees))) @ by_tree).reshape(models, -1)
            numpyro.factor(f"seen_{name}", jax.numpy.log(mixed).sum())

    kernel = NUTS(model)
    chain = MCMC(kernel, num_warmup=WARM_UP, num_samples=1, progress_bar=False)
    chain.warmup(jax.random.key(0))

    # `MCMC.run` compiles anew on every call, so the kernel is stepped in a loop that is compiled once.
    def step(state: HMCState, _: None) -> tuple[HMCState, dict[str, jax.Array]]:
        state = kernel.sample(state, (), {})
        return state, kernel.postprocess_fn((), {})(state.z)

    run = jax.jit(lambda state: jax.lax.scan(step, state, length=DRAWS)[1]).lower(chain.last_state).compile()

    def sample(seed: int) -> tuple[np.ndarray, float]:
        started = time.process_time()
        samples = jax.block_until_ready(run(chain.last_state._replace(rng_key=jax.random.key(seed))))
        seconds = time.process_time() - started
        return normalised([np.asarray(samples[name]).T[:, None] for name in "uwv"]), seconds

    return sample


@njit(nogil=True, fastmath=True, error_model="numpy")
def _mixture(likelihood: np.ndarray, members: np.ndarray) -> tuple[float, np.ndarray]:
    """The log likelihood of a `(month, member)` mixture, and its gradient, in one pass over the months."""
    total, slope = 0.0, np.zeros_like(members)
    for month in range(len(likelihood)):
        mixed = np.float32(0)
        for member in range(len(members)):
            mixed += members[member] * likelihood[month, member]
        total += np.log(np.float64(mixed))
        inverse = np.float32(1) / mixed
        for member in range(len(members)):
            slope[member] += inverse * likelihood[month, member]
    return total, slope


@njit(nogil=True, fastmath=True, error_model="numpy")
def _log_density(position: np.ndarray, data: Likelihoods) -> tuple[float, np.ndarray]:
    """The log posterior and its gradient. Weights are normalised exponentials, and `position` holds their logs."""
    _, trees, models = data[0].shape
    gammas = np.exp(position)
    density, gradient = (position - gammas).sum(), 1 - gammas
    v = gammas[2 * trees :] / gammas[2 * trees :].sum()
    for forest, likelihood in enumerate(data):
        own = slice(forest * trees, (forest + 1) * trees)
        u = gammas[own] / gammas[own].sum()
        members = np.outer(u, v).astype(np.float32).ravel()
        log_likelihood, slope = _mixture(likelihood.reshape(len(likelihood), -1), members)
        density += log_likelihood
        shares = (members * slope).reshape(trees, models)
        gradient[own] += shares.sum(axis=1) - len(likelihood) * u
        gradient[2 * trees :] += shares.sum(axis=0) - len(likelihood) * v
    return density, gradient


def by_nutpie(data: Likelihoods) -> Sampler:
    _, trees, models = data[0].shape
    size, clock = 2 * trees + models, []

    def kept(position: np.ndarray) -> dict[str, np.ndarray]:
        clock.append(time.process_time())
        return {"gammas": np.exp(position)}

    _log_density(np.zeros(size), data)
    model = from_pyfunc(
        size, lambda: lambda x: _log_density(x, data), lambda *_: kept, [np.dtype(float)], [(size,)], ["gammas"]
    )

    def sample(seed: int) -> tuple[np.ndarray, float]:
        trace = nutpie.sample(model, draws=DRAWS, tune=WARM_UP, chains=1, seed=seed + 1, progress_bar=False)
        gammas = trace.posterior["gammas"].to_numpy().transpose(2, 0, 1)
        return normalised(np.split(gammas, [trees, 2 * trees])), clock[-1] - clock[-1 - DRAWS]

    return sample
