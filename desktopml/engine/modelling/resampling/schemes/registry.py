"""The table of schemes, and how a study chooses among them."""

from dataclasses import replace

from desktopml.engine.modelling.design.design import Design
from desktopml.engine.modelling.resampling.batches import splittable
from desktopml.engine.modelling.resampling.labelings import Labelings
from desktopml.engine.modelling.resampling.plan import Plan
from desktopml.engine.modelling.resampling.schemes.batch import LeaveBatchOut
from desktopml.engine.modelling.resampling.schemes.contract import Scheme
from desktopml.engine.modelling.resampling.schemes.holdout import HoldOut
from desktopml.engine.modelling.resampling.schemes.kfold import KFold
from desktopml.engine.modelling.resampling.schemes.loo import LeaveOneOut
from desktopml.engine.modelling.resampling.schemes.pair import LeavePairOut
from desktopml.engine.spec import AUTO, Validation

# `auto` takes the first that gives a reason. Cross-validation always has one, unless the rows are ordered in time.
SCHEMES: dict[str, Scheme] = {
    scheme.key: scheme
    for scheme in (
        LeaveBatchOut(),
        LeaveOneOut(),
        LeavePairOut(),
        KFold(),
        HoldOut(),
    )
}


def make_plan(design: Design, validation: Validation, seed: int) -> Plan:
    """Return the folds of the scheme that was asked for, or else of the one that suits the design."""
    usable, scheme, reason = usable_schemes(design.order is not None), asked_scheme(validation), None
    if scheme is None or scheme not in usable:
        scheme, reason = next((each, why) for each in usable if (why := each.reason(design)))
    given = dict(validation.parameters)
    settings = {each.name: given.get(each.name, each.default) for each in scheme.parameters}
    return replace(scheme.plan(splittable(design), settings, seed), reason=reason)


def permutation_plan(design: Design, plan: Plan) -> Plan:
    return SCHEMES[plan.scheme].permutation_plan(design, plan)


def allowed_shuffles(design: Design, plan: Plan) -> Labelings:
    return SCHEMES[plan.scheme].shuffles(design, plan)


def usable_schemes(ordered: bool) -> list[Scheme]:
    """Return those that suit rows with or without an order in time. Later rows must not predict earlier ones."""
    return [scheme for scheme in SCHEMES.values() if scheme.follows_time or not ordered]


def asked_scheme(validation: Validation, ordered: bool = False) -> Scheme | None:
    """Return the scheme that is named, or that a parameter or an order in time implies."""
    if validation.scheme != AUTO:
        return SCHEMES[validation.scheme]
    implied = (scheme for scheme in SCHEMES.values() if _implying(scheme).intersection(dict(validation.parameters)))
    return next(implied, usable_schemes(ordered)[0] if ordered else None)


def with_scheme(validation: Validation, key: str) -> Validation:
    """Return it with this scheme, and without the parameters that would imply another."""
    rivals = {name for scheme in SCHEMES.values() if scheme.key != key for name in _implying(scheme)}
    kept = tuple(pair for pair in validation.parameters if pair[0] not in rivals)
    return replace(validation, scheme=key, parameters=kept)


def _implying(scheme: Scheme) -> set[str]:
    return {parameter.name for parameter in scheme.parameters if parameter.default is None}
