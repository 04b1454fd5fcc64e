"""One ES module a widget. anywidget runs it in Jupyter, and a few lines of HTML elsewhere."""

import hashlib
import json
from pathlib import Path
from typing import Any

import anywidget

HERE = Path(__file__).parent


def module(*names: str) -> str:
    """The shared controls and these files as one module, since file:// pages cannot import."""
    parts = [(HERE / name).read_text(encoding="utf-8") for name in ("controls.js", *names)]
    return "\n".join([*parts, "export default { render };"])


class StaticWidget(anywidget.AnyWidget):  # type: ignore[misc]
    """An ipywidgets widget whose HTML form needs no kernel and no network."""

    _esm: str
    _css = (HERE / "widgets.css").read_text(encoding="utf-8")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} widget>"

    def to_html(self) -> str:
        shared = set(anywidget.AnyWidget.class_trait_names())
        names = [name for name in self.traits(sync=True) if name[0] != "_" and name not in shared]
        # With "<" escaped, no text in the state can close the script.
        state = json.dumps({name: getattr(self, name) for name in sorted(names)}).replace(
            "<", "\\u003c"
        )
        key = hashlib.sha256(f"{self!r}{state}".encode()).hexdigest()[:12]
        return (
            f'<div data-herd-widget="{key}"><noscript>This needs JavaScript.</noscript></div>'
            f"<style>{self._css}</style>"
            f'<script type="module">{self._esm}\n'
            f'mountWithoutKernel("{key}", {state}, render);</script>'
        )

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**kwargs)
        return {**data, "text/plain": repr(self), "text/html": self.to_html()}, metadata
