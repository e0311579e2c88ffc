"""Finds the finding codes in the source, by following the first argument of `Finding`."""

import ast

from desktopml.paths import PACKAGE


def finding_codes():
    modules = [ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")]
    nodes = [node for module in modules for node in ast.walk(module)]
    makers = {"Finding"} | {name for node in nodes for name in _takes_a_code(node)}
    constants = {
        target.id: node.value
        for module in modules
        for node in module.body
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    calls = [node for node in nodes if isinstance(node, ast.Call) and makers & _names(node.func)]
    given = [call.args[0] for call in calls if call.args]
    given += [keyword.value for call in calls for keyword in call.keywords if keyword.arg == "code"]
    return {code for argument in given for code in _texts(argument, constants) if code}


def _takes_a_code(node):
    """The function's name, or its class's for a constructor, if its first parameter is `code`."""
    if isinstance(node, ast.ClassDef):
        return [node.name for part in node.body if _takes_a_code(part) == ["__init__"]]
    if isinstance(node, ast.FunctionDef):
        first = [parameter.arg for parameter in node.args.args if parameter.arg != "self"][:1]
        return [node.name] * (first == ["code"])
    return []


def _names(called):
    if isinstance(called, ast.IfExp):
        return _names(called.body) | _names(called.orelse)
    if ast.unparse(called) == "warnings.warn":
        return set()
    return {getattr(called, "attr", None), getattr(called, "id", None)} - {"__init__"}


def _texts(node, constants):
    if isinstance(node, ast.IfExp):
        return _texts(node.body, constants) + _texts(node.orelse, constants)
    node = constants.get(node.id) if isinstance(node, ast.Name) else node
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []
