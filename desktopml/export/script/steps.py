"""A study's preparation and decision rule, in scikit-learn's terms."""

from collections.abc import Iterator

from desktopml.engine.analyses.decisions.rule import cost_matrix, regrets, sets_rule, threshold_of
from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.pipeline.pipeline import Recipe
from desktopml.engine.spec import Decision, Imbalance, Preparation
from desktopml.export.script.code import literal


def has_many_levels(design: Design) -> bool:
    return any(len(levels) > 2 for levels in design.levels.values())


def preparation_lines(design: Design, recipes: list[Recipe]) -> Iterator[str]:
    """One preparation serves all models: those that take no scaling are indifferent to it, or undo it."""
    steps, shape = recipes[0].preparation, recipes[0].shape
    scale = any(recipe.preparation.scale for recipe in recipes)
    yield from _filling(design)
    if has_many_levels(design):
        plain = "StandardScaler()" if scale else '"passthrough"'
        indicators = "make_pipeline(indicators, StandardScaler(with_std=False))" if scale else "indicators"
        yield "make_column_transformer("
        yield f"    ({plain}, [name for name in X if name not in many_levelled]),"
        yield f"    ({indicators}, many_levelled),"
        yield "),"
    elif scale:
        yield "StandardScaler(),"
    yield "VarianceThreshold(),"
    if steps.select:
        yield f"SelectKBest(merit, k={steps.select}),"
    if steps.components:
        yield f'PCA({min(steps.components, shape.rows - 1)}, svd_solver="full"),'


def _filling(design: Design) -> Iterator[str]:
    gaps = set(design.columns_with_gaps.tolist())
    median = 'SimpleImputer(strategy="median", keep_empty_features=True)'
    if gaps & design.levels.keys():
        yield "make_column_transformer("
        yield '    (SimpleImputer(strategy="most_frequent", keep_empty_features=True), X.columns.intersection(LEVELS)),'
        yield f"    remainder={median},"
        yield "    verbose_feature_names_out=False,"
        yield ').set_output(transform="pandas"),'
        yield "FunctionTransformer(lambda filled: filled[X.columns]),"
    elif gaps:
        yield f'{median}.set_output(transform="pandas"),'


def weights_code(steps: Preparation, classes: tuple[str, ...]) -> str | None:
    if steps.imbalance is Imbalance.BALANCED:
        return "1 / np.bincount(labels).clip(1)"
    given = dict(steps.class_weights)
    weighs = steps.imbalance in (Imbalance.CUSTOM, Imbalance.COSTS)
    return f"np.array({literal([float(given.get(name, 1)) for name in classes])})" if weighs else None


def rule_code(rule: Decision, design: Design) -> str | None:
    """None for the likeliest class, and for a threshold that differs by row."""
    classes, event = design.classes, design.positive
    if not sets_rule(rule, classes):
        return None
    if event is None:
        return f"(outputs @ np.array({literal(regrets(cost_matrix(rule, classes)).tolist())})).round(8).argmin(axis=1)"
    threshold = threshold_of(rule, classes, event)
    return None if threshold is None else f"np.where(outputs[:, {event}] >= {threshold} - 1e-12, {event}, {1 - event})"
