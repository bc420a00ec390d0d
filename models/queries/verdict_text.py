"""What a rank test allows one to say, in a sentence."""

import numpy as np
from puzzlemill.models.queries.inference import LEVEL
from puzzlemill.models.queries.measures import Measure
from puzzlemill.models.queries.samples import Samples

from puzzlemill.core.units import plural


def verdict(a: str, b: str, samples: Samples, measure: Measure) -> str:
    test, values = samples.test, np.concatenate([samples.a, samples.b])
    if not len(values):
        return f"There is nothing to test: {a} and {b} have no {measure.noun} of their own on the same puzzle."
    if np.isinf(values).all():
        return f"Neither {a} nor {b} usually has an answer, so they can't be ranked."
    if np.array_equal(samples.a, samples.b) if samples.unit == "puzzle" else np.all(values == values[0]):
        return f"{a} and {b} do not differ in {measure.noun} here."
    if test is None:
        return "One run of each on one puzzle can't be tested; add puzzles, or restarts."
    evidence = f"{test.name} test, {p_text(test.p_value)}"
    if test.p_value < LEVEL:
        (better, ours), (worse, theirs) = ((a, samples.a), (b, samples.b))[:: 1 if test.effect > 0 else -1]
        claim = f"{better} {measure.better} than {worse}"
        if np.isinf(theirs).mean() > np.isinf(ours).mean():
            claim = f"{better} beats {worse} on {measure.noun}, with runs that have no answer ranked last"
        return f"{claim}. That is unlikely to be chance ({evidence})."
    doubt = f"The difference in {measure.noun} between {a} and {b} could be chance ({evidence})."
    if test.least_p_value < LEVEL:
        return doubt
    if samples.unit == "run":
        return f"{doubt} So few runs can't show a difference; add restarts."
    differing = plural(int(np.sum(samples.a != samples.b)), "puzzle")
    return f"{doubt} They differ on {differing}, and it takes 6; add puzzles, or test one's restarts with --puzzle."


def p_text(p_value: float) -> str:
    """Never rounded up to the level that it is below."""
    if p_value < 0.001:
        return "p < 0.001"
    return f"p = {min(p_value, 0.049) if p_value < LEVEL else p_value:.2g}"
