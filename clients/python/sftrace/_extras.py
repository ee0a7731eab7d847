"""Optional packages."""


def missing(extra: str, title: str) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"The sftrace {title} integration requires the optional '{extra}' extra. "
        f"Install it with: pip install {extra} "
        f'(or, from the sf checkout, pip install "./clients/python[{extra}]")',
        name=extra,
    )
