"""Marginal maximum likelihood: the one fitter, for named models, trees and mixtures."""

from __future__ import annotations

import warnings

from ... import _validate
from ..._progress import progress
from ...data.limits import MAX_BANK
from ...data.responses import Data, as_responses
from ..families import Adjacent, Cumulative, Nominal, Nonparametric, Sequential
from ..mixture import Mixture
from ..model import Model
from ..trees import MAX_TRAITS
from .diagnosis import judged
from .identification import check_identified
from .likelihood import Likelihood
from .maximise import Search
from .one_hot import OneHotPatterns
from .peaks import distinct_peaks, highest_first, likely_traits
from .result import Fit
from .starting_values import starts, trait_correlations

NAMED = {
    "Rasch": Cumulative(slopes="shared"),
    "2PL": Cumulative(),
    "GRM": Cumulative(),
    "PCM": Adjacent(slopes="shared"),
    "GPCM": Adjacent(),
    "RSM": Adjacent(slopes="shared", rating_scale=True),
    "sequential": Sequential(),
    "nominal": Nominal(),
}


def fit(data: Data, model: str | Model) -> Fit:
    """Estimate a model by marginal maximum likelihood, with standard normal traits.

    Missing answers stay in the likelihood, which is right if they are missing at random. Items may
    differ in their categories, and scores may start anywhere. The grid over the traits is refined
    until a finer and wider one moves the log-likelihood by a few hundredths at most.

    If the items fall into clusters, a model with a slope per item can follow any one of them, and
    its likelihood has several peaks. Each is climbed and the highest is kept; `Fit.peaks` lists
    them, and a note says so, since that is a sign of more than one trait. A mixture is
    started from several divisions of the people, always the same, and the best is kept. One of its
    classes often never gives some score, so that a threshold is infinite; that is rare if each
    class is a rating scale, such as ``Adjacent(slopes="shared", rating_scale=True)``.

    A score that nobody has on an item gets the probability 0 and no parameter, and partial credit
    keeps the distance across it. A rating scale estimates it from the other items. Under a negative
    slope, a rating scale's τ change sign.

    Parameters
    ----------
    data : Responses, DataFrame or array_like of shape (N, J)
        Up to 1,000 items. In an item bank, where each person answers few, only the answers given
        enter the search.
    model : str or Model
        "Rasch" or "2PL" for binary items; "GRM", "PCM", "GPCM", "RSM", "sequential" or "nominal";
        or a model from `mhlab.models` with up to three traits, of which only the structure counts.

    Returns
    -------
    Fit
        If a slope or threshold runs away, or the search fails, there is a warning, ``converged`` is
        False, and every table and plot of the fit says so. After a runaway the other estimates
        still go on to their maximum, and keep their standard errors.

    Raises
    ------
    ValueError
        For a constant item, or a model that such data cannot identify; and for a grid of over
        15 million points times items times categories, which three traits can need from 50 items.

    Examples
    --------
    >>> result = mhlab.fit(mhlab.load_dataset("lsat7"), "2PL")
    >>> round(result.log_likelihood, 1), result.n_parameters, result.converged
    (-2658.8, 10, True)
    >>> result.estimates["a"].round(1).tolist()
    [1.0, 1.1, 1.7, 0.8, 0.7]
    """
    result = fit_quietly(data, model)
    if not result.converged:
        warnings.warn(result.notes[0], stacklevel=2)
    return result


def fit_quietly(data: Data, model: str | Model) -> Fit:
    """Do what `fit` does, for a caller who passes on the notes and wants no warning."""
    if not isinstance(model, str | Model):
        raise ValueError(
            f"The model is of type {type(model).__name__}; pass a name such as 'GRM', or a model "
            "such as mhlab.models.Cumulative() or Tree({...})."
        )
    name = model.title if isinstance(model, Model) else _validate.choice(model, NAMED, "model")
    structure = model if isinstance(model, Model) else NAMED[name]
    classes = structure.components if isinstance(structure, Mixture) else (structure,)
    likelihood = _prepare(data, name, classes)
    correlations = likelihood.answers.correlations()
    first = trait_correlations(likelihood.answers, correlations)
    # A slope that the items share cannot follow some of them and leave the rest.
    can_choose = len(classes) == 1 and structure.sharing in ("item", "step")
    traits = likely_traits(likelihood.answers, correlations, first) if can_choose else [first]
    with progress(None, "Fitting") as bar:
        points = [x for r in traits for x in starts(likelihood, r)]
        searches = highest_first([Search(likelihood, x, bar.update) for x in points])
        peaks = distinct_peaks(searches if can_choose else searches[:1])
    return judged(name, peaks, first)


def _prepare(data: Data, name: str, classes: tuple[Model, ...]) -> Likelihood:
    """Set up the likelihood, or refuse a model that cannot be fitted to these data."""
    if any(isinstance(one, Nonparametric) for one in classes):
        raise ValueError("A nonparametric model has no parameters to fit; use mhlab.check.")
    if all(one.sharing == "none" for one in classes):
        raise ValueError("Uniform has no parameters to fit; put it in a Mixture with a model.")
    if (n_traits := max(len(one.traits) for one in classes)) > MAX_TRAITS:
        raise ValueError(
            f"The tree has {n_traits} traits, and a fit takes at most {MAX_TRAITS}; "
            "let some nodes share a trait."
        )
    answers = OneHotPatterns(as_responses(data, MAX_BANK), classes)
    if name in ("Rasch", "2PL") and answers.sizes.max() > 2:
        raise ValueError(
            f"{name} is for binary items, but {answers.items[answers.sizes.argmax()]!r} has "
            f"{answers.sizes.max()} categories; fit {'PCM' if name == 'Rasch' else 'GRM'!r}."
        )
    likelihood = Likelihood(answers, classes)
    check_identified(likelihood)
    return likelihood
