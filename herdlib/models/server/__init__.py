"""Any server that speaks OpenAI's chat protocol."""

from herdlib.models.server.model import ServerModel

__all__ = ["ServerModel"]
