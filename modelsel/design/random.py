"""The random part of a formula: (1 | g), (x | g), (1 | a:b) or (1 | a/b)."""

from dataclasses import dataclass

from modelsel.design.expressions import Expression
from modelsel.design.grammar import spelt
from modelsel.errors import InputError


@dataclass(frozen=True)
class RandomPart:
    """Each `group` has an intercept and `slopes`. With `inner` columns, so has each of their values within it."""

    group: tuple[str, ...]
    slopes: tuple[str, ...] = ()
    inner: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return ":".join(self.group)

    @property
    def inner_label(self) -> str:
        """As lme4 names it."""
        return ":".join([*self.inner, *self.group])


def random_part(tree: Expression, earlier: RandomPart | None) -> RandomPart:
    """From a call to `|`, and any that came before it in the formula."""
    varying, grouping = tree["arguments"]
    slopes = _columns(varying, "+")
    is_nested = grouping.get("call") == "/"
    levels = [_columns(part, ":") for part in (grouping["arguments"] if is_nested else [grouping])]
    if slopes is None or not all(levels):
        raise _refusal(tree, "it is none of (1 | g), (x | g), (1 | a:b) and (1 | a/b), with plain columns")
    found = RandomPart(levels[0] or (), slopes, (levels[1] or ()) if is_nested else ())
    if earlier is not None and earlier != found:
        outer, inner = sorted((earlier, found), key=lambda part: len(part.group))
        if outer.inner or inner.inner or not set(outer.group) < set(inner.group):
            raise _refusal(tree, "crossed groups and separate random terms are not fitted, but (1 | a/b) is")
        found = RandomPart(
            outer.group, outer.slopes + inner.slopes, tuple(c for c in inner.group if c not in outer.group)
        )
    if found.inner and found.slopes:
        raise _refusal(tree, "nested groups take intercepts alone")
    return found


def _columns(tree: Expression, joint: str) -> tuple[str, ...] | None:
    """Those that the `joint` joins, less any 1; None if anything else is there."""
    if "column" in tree:
        return (tree["column"],)
    if tree.get("value") == 1:
        return ()
    parts = [_columns(part, joint) for part in tree["arguments"]] if tree.get("call") == joint else [None]
    return None if None in parts else tuple(dict.fromkeys(name for part in parts for name in part or ()))


def _refusal(tree: Expression, reason: str) -> InputError:
    return InputError(f"Cannot fit ({spelt(tree)}): {reason}. A logical or belongs inside I().")
