from ..session.ledger import Ledger

__all__ = ["Ledger"]
