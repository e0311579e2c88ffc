"""Principal components, beside those of the same columns with their relations shuffled away."""

from dataclasses import dataclass

import numpy as np

from desktopml.engine.analyses.explore.space import Space
from desktopml.engine.arrays import Floats, Ints, spread_rows
from desktopml.engine.findings import Finding, Severity
from desktopml.engine.modelling.solvers import bases
from desktopml.engine.progress import Tick, no_tick
from desktopml.text import msg

# The work grows with the cube of the table's shorter side.
LONGEST_SHORT_SIDE = 2000
MOST_SCORES = 100
SCORE_CELLS = 20_000_000
# The largest of 19 shuffles is exceeded by chance once in 20 times.
SHUFFLES = 19
SHUFFLED_CELLS = 2_000_000
FEWEST_SHUFFLED_ROWS = 500


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    # Components × terms. Each row has length 1, and its largest entry is positive.
    loadings: Floats
    # Each component's share of all the variance.
    proportion: Floats
    # Rows × the leading components, of which there are at least two: with one term, the second is all zeros.
    scores: Floats
    findings: tuple[Finding, ...] = ()


@dataclass(frozen=True, eq=False)
class NoiseLevel:
    """The share of the variance that each component takes when the columns are unrelated."""

    typical: Floats
    highest: Floats
    # How many components in a row, from the first, exceed `highest`.
    standing_out: int
    findings: tuple[Finding, ...] = ()


def principal_components(terms: Floats, tick: Tick = no_tick) -> PrincipalComponents:
    sampled = min(terms.shape) > LONGEST_SHORT_SIDE
    fitted = terms[spread_rows(len(terms), LONGEST_SHORT_SIDE)] if sampled else terms
    shift, rotation = bases.principal_components(fitted[None], min(len(fitted) - 1, terms.shape[1]))
    centre, axes = shift.centre[0], rotation.axes[0]
    tick(1, 3)
    deviations = fitted - centre
    scores = deviations @ axes
    tick(2, 3)
    proportion = np.einsum("nk,nk->k", scores, scores) / np.einsum("nd,nd->", deviations, deviations)
    kept = int(np.clip(SCORE_CELLS // len(terms), 10, MOST_SCORES))
    scores = (terms - centre) @ axes[:, :kept] if sampled else scores[:, :kept]
    note = msg("The components were found from {count} rows drawn at random.", count=LONGEST_SHORT_SIDE)
    return PrincipalComponents(
        loadings=axes.T,
        proportion=proportion,
        scores=np.pad(scores, ((0, 0), (0, max(0, 2 - scores.shape[1])))),
        findings=(Finding("rows-sampled", Severity.NOTE, note),) if sampled else (),
    )


def noise_level(space: Space, components: PrincipalComponents, seed: int = 0, tick: Tick = no_tick) -> NoiseLevel:
    """Parallel analysis: each column is shuffled on its own, which keeps its values and breaks its ties to the rest."""
    rows = spread_rows(len(space.terms), max(FEWEST_SHUFFLED_ROWS, SHUFFLED_CELLS // space.terms.shape[1]))
    columns = np.ascontiguousarray((space.terms[rows] - space.terms[rows].mean(axis=0)).T)
    random, count = np.random.default_rng(seed), len(components.proportion)
    # Fewer rows give larger leading shares, so the table is compared at the size of the shuffles.
    observed = components.proportion if len(rows) == len(space.terms) else _shares(columns, count)
    shares = np.empty((SHUFFLES, count))
    for index in range(SHUFFLES):
        tick(index, SHUFFLES)
        shares[index] = _shares(_shuffled(columns, space.indicators, random), count)
    highest = shares.max(axis=0)
    above = observed > highest + 1e-9
    note = msg("The comparison with noise uses {count} rows drawn at random.", count=len(rows))
    findings = () if len(rows) == len(space.terms) else (Finding("rows-sampled", Severity.NOTE, note),)
    return NoiseLevel(shares.mean(axis=0), highest, int(np.cumprod(above).sum()), findings)


def heaviest(weights: Floats, most: int) -> Ints:
    """The positions of the weights that are furthest from zero, furthest first."""
    return np.argsort(-np.abs(weights), kind="stable")[:most]


def _shuffled(columns: Floats, indicators: tuple[Ints, ...], random: np.random.Generator) -> Floats:
    shuffled = random.permuted(columns, axis=1)
    # The indicators of one column exclude each other even in noise.
    for terms in indicators:
        shuffled[terms] = columns[terms][:, random.permutation(columns.shape[1])]
    return shuffled


def _shares(columns: Floats, count: int) -> Floats:
    gram = columns @ columns.T if len(columns) < columns.shape[1] else columns.T @ columns
    squares = np.linalg.eigvalsh(gram)[::-1].clip(0)[:count]
    return np.pad(squares / (np.trace(gram) or 1.0), (0, count - len(squares)))
