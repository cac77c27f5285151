"""In which releases an op had each of its parameters."""

from collections import defaultdict
from collections.abc import Mapping

from catalog.model.ops.signature import SignatureRole
from catalog.model.releases.presence import Presence, State


class Parameters:
    """Reads each signature once, so that asking about all of them takes no longer than one."""

    def __init__(self, states: Mapping[str, State]) -> None:
        self._states = states
        self._roles: dict[str, dict[SignatureRole, set[str]]] = defaultdict(dict)
        """By name and role, the releases that have it."""
        for version, state in states.items():
            for signature in (state.definition and state.definition.signatures) or ():
                for parameter in signature.parameters:
                    self._roles[parameter.name].setdefault(signature.role, set()).add(version)

    def known(self, name: str, role: SignatureRole | None = None) -> dict[str, bool]:
        """By release. It is missing only where every role that ever had it is known."""
        had = {each: v for each, v in self._roles.get(name, {}).items() if role in (None, each)}
        known = {}
        for version, state in self._states.items():
            if any(version in versions for versions in had.values()):
                known[version] = True
            elif state.presence is Presence.ABSENT or (
                state.definition and all(state.definition.overloads(r) is not None for r in had)
            ):
                known[version] = False
        return known
