"""The members of the very-large-fire ensemble: trees, their weights, and the predictors that they use."""

from firehorizon.warehouse.catalog.columns import REGION, REGION_SET
from firehorizon.warehouse.catalog.fire_inputs import PREDICTORS
from firehorizon.warehouse.catalog.schema import Column, Table, count, probability

COMPONENT = Column(
    "component",
    "VARCHAR",
    "Which probability, and so which forest: of a large fire, or of a very large one given a large one.",
    allowed=("large_fire", "very_large_given_large"),
)
_TREE = count("tree", "Number of the tree in its forest, from 1.")
_PREDICTOR = Column("predictor", "VARCHAR", "A column of `fire_predictors`.", allowed=PREDICTORS)

PET_NODES = Table(
    "pet_nodes",
    "Every node of every probability estimation tree. Node 1 is the root.",
    (REGION, COMPONENT, _TREE, count("node", "Number of the node in its tree, depth first from 1.")),
    (
        REGION_SET,
        count("depth", "Splits above the node."),
        Column("is_leaf", "BOOLEAN", "Whether the node is a leaf, and not a split."),
        _PREDICTOR.but(nullable=True, meaning="The column of `fire_predictors` that a split tests."),
        Column("threshold", "FLOAT", "The split's threshold, in the predictor's unit.", nullable=True),
        count("low_child", "Where months at or below the threshold go.").but(nullable=True),
        count("high_child", "Where months above the threshold go.").but(nullable=True),
        count("months", "Training months that reach the node; for the conditional forest, those with a large fire."),
        count("event_months", "How many of them had the fire that the forest predicts."),
        probability("probability", "A leaf's smoothed frequency of that fire.", nullable=True).but(type="FLOAT"),
    ),
    purpose="paper",
)
PET_TREES = Table(
    "pet_trees",
    "The size of each tree.",
    (REGION, COMPONENT, _TREE),
    (
        REGION_SET,
        count("nodes", "Splits and leaves."),
        count("leaves", "Leaves. A tree with one ignores the weather."),
        count("depth", "Splits on the longest path."),
        count("predictors_used", "Number of different predictors that it tests."),
        _PREDICTOR.but(name="first_split", nullable=True, meaning="The predictor of the root's split, if any."),
    ),
    purpose="paper",
)
PET_IMPORTANCE = Table(
    "pet_importance",
    "The paper's two measures of a predictor's importance, by count and by weight of trees.",
    (REGION, COMPONENT, _PREDICTOR),
    (
        REGION_SET,
        probability("used_share", "Share of the trees that test the predictor at all."),
        probability("first_split_share", "Share of the trees that test it first."),
        probability("weighted_used_share", "`used_share` by posterior weight; null with none.", nullable=True),
        probability("weighted_first_split_share", "`first_split_share` by posterior weight.", nullable=True),
    ),
    warning="The predictors are correlated, so one can stand in for another: importance is not cause.",
    purpose="paper",
)
BMA_WEIGHTS = Table(
    "bma_weights",
    "Posterior weights of trees and climate models, with the diagnostics of their chains.",
    (
        REGION,
        COMPONENT.but(
            allowed=(*COMPONENT.allowed, "climate_model"),
            meaning="Whose weights: the trees of either forest, or the climate models. Each set sums to 1.",
        ),
        Column("member", "VARCHAR", "The tree's number, or the climate model's name."),
    ),
    (
        REGION_SET,
        _TREE.but(nullable=True, meaning="The tree's number, for joins; null for a climate model."),
        probability("weight", "Posterior mean."),
        probability("weight_low", "Lower end of the central 95% interval."),
        probability("weight_high", "Upper end of the central 95% interval."),
        Column("r_hat", "DOUBLE", "Split R-hat: 1 when the half-chains have the same mean.", low=0),
        Column("scale_reduction", "DOUBLE", "Pooled central 90% interval's length over the chains' mean.", low=0),
        Column("effective_draws", "DOUBLE", "Effective sample size of the mean.", low=0),
        count("draws", "Draws kept, over all chains."),
        Column("is_converged", "BOOLEAN", "Whether `scale_reduction` is below `scale_reduction_limit`."),
        Column("engine", "VARCHAR", "The sampler.", allowed=("builtin", "jags")),
    ),
    warning="Climate-model years are not the observed years, so weights reward the right season and level, "
    "not the right trend.",
    purpose="paper",
)
