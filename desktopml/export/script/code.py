"""Writes Python from resources/script.template. Users' text enters only as literals."""

import ast
import json
import textwrap
from collections.abc import Iterable, Mapping
from itertools import groupby
from string import Template

from desktopml.paths import RESOURCES
from desktopml.text import Text, tr

LINE_LENGTH = 116
ROOM_FOR_A_NAME = 34
STANDARD_IMPORTS = {"pathlib": "Path", "warnings": "catch_warnings"}
LIBRARY_IMPORTS = {
    "scipy.special": "softmax",
    "scipy.stats": "rankdata",
    "sklearn.base": "clone",
    "sklearn.compose": "TransformedTargetRegressor make_column_transformer",
    "sklearn.decomposition": "PCA",
    "sklearn.discriminant_analysis": "LinearDiscriminantAnalysis",
    "sklearn.ensemble": "GradientBoostingClassifier GradientBoostingRegressor HistGradientBoostingClassifier "
    "HistGradientBoostingRegressor RandomForestClassifier RandomForestRegressor",
    "sklearn.exceptions": "ConvergenceWarning",
    "sklearn.feature_selection": "SelectKBest VarianceThreshold f_classif f_regression",
    "sklearn.impute": "SimpleImputer",
    "sklearn.linear_model": "ElasticNet LinearRegression LogisticRegression Ridge RidgeClassifier",
    "sklearn.metrics": "accuracy_score balanced_accuracy_score brier_score_loss euclidean_distances "
    "mean_absolute_error r2_score recall_score roc_auc_score root_mean_squared_error",
    "sklearn.naive_bayes": "GaussianNB",
    "sklearn.neighbors": "KNeighborsClassifier KNeighborsRegressor NearestCentroid",
    "sklearn.neural_network": "MLPClassifier MLPRegressor",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "FunctionTransformer OneHotEncoder StandardScaler normalize",
    "sklearn.svm": "SVC SVR",
    "sklearn.tree": "DecisionTreeClassifier DecisionTreeRegressor",
    "sklearn.utils.validation": "has_fit_parameter",
}


def literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) and value.isprintable() else repr(value)


def bracketed(opening: str, items: Iterable[str], closing: str, indent: str = "") -> str:
    """On one line if that is short, and otherwise with a line for each item."""
    listed = list(items)
    line = f"{opening}{', '.join(listed)}{closing}"
    if len(indent + line) <= LINE_LENGTH - ROOM_FOR_A_NAME:
        return line
    return "\n".join([opening, *(f"{indent}    {item}," for item in listed), indent + closing])


def comment(text: Text, indent: str = "") -> str:
    printable = "".join(character if character.isprintable() else " " for character in tr(text))
    return textwrap.fill(printable, LINE_LENGTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def filled_template(flags: Mapping[str, object], values: Mapping[str, object]) -> str:
    """The lines between `#if flag`, `#else` and `#end` stay only where the flag says so."""
    lines, open_conditions = [], list[bool]()
    for line in (RESOURCES / "script.template").read_text("utf-8").splitlines():
        match line.split():
            case ["#if", *negation, flag]:
                open_conditions.append(bool(flags[flag]) != bool(negation))
            case ["#else"]:
                open_conditions[-1] = not open_conditions[-1]
            case ["#end"]:
                open_conditions.pop()
            case _ if all(open_conditions):
                lines.append(line)
    template = Template("\n".join(lines) + "\n")
    tree = ast.parse(template.substitute(values, imports=""))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    libraries = ["import numpy as np", "import pandas as pd", *_imports(LIBRARY_IMPORTS, used)]
    return template.substitute(values, imports="\n".join([*_imports(STANDARD_IMPORTS, used), "", *libraries]))


def _imports(offered: Mapping[str, str], used: set[str]) -> list[str]:
    pairs = ((module, name) for module, names in offered.items() for name in names.split() if name in used)
    by_module = groupby(pairs, lambda pair: pair[0])
    return [f"from {module} import {', '.join(name for _, name in names)}" for module, names in by_module]
