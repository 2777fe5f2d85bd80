"""The same posterior by JAGS, the paper's sampler. It shares no sampling code with the built-in one."""

import numpy as np

from firehorizon.models.errors import InputError
from firehorizon.models.fire.options import SamplerOptions
from firehorizon.models.parallel import cores

# Observing a one with the month's likelihood as its probability is observing the month's outcome. Latent tree
# labels with normalised gammas for the climate models mix fastest of the formulations in benchmarks/posterior.py.
MODEL = """
model {
    u ~ ddirch(tree_prior)
    w ~ ddirch(tree_prior)
    for (j in 1:length(model_prior)) { g[j] ~ dgamma(model_prior[j], 1) }
    v <- g / sum(g)
    for (t in 1:length(seen_u)) {
        tree_u[t] ~ dcat(u)
        seen_u[t] ~ dbern(inprod(likelihood_u[t, tree_u[t], ], v))
    }
    for (t in 1:length(seen_w)) {
        tree_w[t] ~ dcat(w)
        seen_w[t] ~ dbern(inprod(likelihood_w[t, tree_w[t], ], v))
    }
}
"""


def forewarning(options: SamplerOptions, regions: int) -> str:
    """What a user should know before JAGS starts."""
    steps = options.jags_burn_in + options.jags_draws * options.jags_thin
    return (
        f"JAGS will run {options.chains} chains of at least {steps:,} steps in each of {regions} regions. At the "
        "paper's size that takes hours a region. Lower `fire.trees` and `fire.jags_thin`, or use the built-in "
        "engine, which samples the same posterior in about a second."
    )


class Chains:
    """Markov chains in JAGS. `likelihoods` holds each forest's `(month, tree, climate model)`."""

    def __init__(
        self, likelihoods: tuple[np.ndarray, np.ndarray], options: SamplerOptions, seed: int, code: str = MODEL
    ) -> None:
        try:
            import pyjags
        except ImportError:
            raise InputError(
                '`fire.engine` is "jags", but pyjags is not installed. Install firehorizon with its extra `jags`, '
                "or remove the setting."
            ) from None
        _, trees, models = likelihoods[0].shape
        data = {"tree_prior": np.ones(trees), "model_prior": np.ones(models)}
        for name, likelihood in zip("uw", likelihoods, strict=True):
            data |= {f"likelihood_{name}": likelihood.astype(float), f"seen_{name}": np.ones(len(likelihood))}
        self.thin = options.jags_thin
        self.model = pyjags.Model(
            code, data, chains=options.chains, adapt=options.jags_adapt, progress_bar=False, threads=cores(), seed=seed
        )
        self.model.update(options.jags_burn_in)

    def draw(self, draws: int) -> list[np.ndarray]:
        """Weights of each forest's trees and of the climate models, as `(member, chain, draw)`."""
        samples = self.model.sample(draws * self.thin, vars=list("uwv"), thin=self.thin)
        return [samples[name].transpose(0, 2, 1) for name in "uwv"]
