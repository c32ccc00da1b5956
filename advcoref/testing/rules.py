"""How a contract test fails."""


def require(condition: object, rule: str) -> None:
    if not condition:  # not `assert`, which -O would remove
        raise AssertionError(rule)
