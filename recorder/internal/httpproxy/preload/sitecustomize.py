"""Sends a Python program's outside calls to replaydiff's gateway.

Most clients follow HTTPS_PROXY and SSL_CERT_FILE by themselves. This covers the rest:
Stripe's SDK trusts only its own roots, and some clients ignore the proxy.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import ModuleType

TYPE_CHECKING = False  # typing is slow to import, and this runs at every start
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

WEB_PORTS = ("80", "443", "http", "https")


def trust_gateway(stripe: Any) -> None:
    stripe.ca_bundle_path = os.environ["SSL_CERT_FILE"]


def resolve_to_gateway(socket: Any) -> None:
    """Changes the address of web ports only: a database driver may keep its own port, and reach a local server."""
    gateway_host, gateway_port = os.environ["REPLAYDIFF_GATEWAY"].removeprefix("http://").split(":")
    allowed = os.environ.get("REPLAYDIFF_ALLOW", "").split(",")
    resolve = socket.getaddrinfo

    def getaddrinfo(host: str | bytes | None, port: int | str | None, *args: Any, **kwargs: Any) -> Any:
        name = (host.decode() if isinstance(host, bytes) else host or "localhost").lower()
        if str(port) in WEB_PORTS and name not in ("localhost", "127.0.0.1", "::1") and f"{name}:{port}" not in allowed:
            return resolve(gateway_host, int(gateway_port), *args, **kwargs)
        return resolve(host, port, *args, **kwargs)

    socket.getaddrinfo = getaddrinfo


def keep_variables(subprocess: Any) -> None:
    """Gives replaydiff's variables back to a child that is started without them, as an MCP server on stdio is."""
    kept, start = os.environ.get("REPLAYDIFF_KEPT"), subprocess.Popen.__init__

    def restore_and_start(self: Any, *args: Any, **kwargs: Any) -> None:
        if kept and kwargs.get("env") is not None and "REPLAYDIFF_KEPT" not in kwargs["env"]:
            import json  # slow to import, and seldom needed

            env = {os.fsdecode(name): os.fsdecode(value) for name, value in kwargs["env"].items()}
            for name, value, separator in json.loads(kept):
                env[name] = value + separator + env[name] if separator and env.get(name) else env.get(name) or value
            kwargs["env"] = {**env, "REPLAYDIFF_KEPT": kept}
        start(self, *args, **kwargs)

    restore_and_start.__wrapped__ = start  # type: ignore[attr-defined]  # for libraries that inspect its signature
    subprocess.Popen.__init__ = restore_and_start


class AfterImport:
    """Patches a module once the program has imported it, so that one that it does not use costs nothing."""

    def __init__(self, patches: dict[str, Callable[[Any], None]]) -> None:
        self.patches = patches

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        patch = self.patches.get(name)
        spec = PathFinder.find_spec(name, path) if patch else None
        if patch is None or spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name:  # an archive's loader serves other modules too
                patch(module)

        spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


def install() -> None:
    patches: dict[str, Callable[[Any], None]] = {
        "stripe": trust_gateway,
        "socket": resolve_to_gateway,
        "subprocess": keep_variables,
    }
    for name, patch in patches.items():
        if name in sys.modules:
            patch(sys.modules[name])
    sys.meta_path.insert(0, AfterImport(patches))


def run_own_sitecustomize() -> None:
    """Runs the file that this one hides, the user's or the system's."""
    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if os.path.abspath(folder) != here])
    if spec is not None and spec.loader is not None:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if "REPLAYDIFF_GATEWAY" in os.environ:
    install()
run_own_sitecustomize()
