"""The saved state of a `BatchEnv`, with a checksum so that no edit can reach the engine."""

import zlib
from dataclasses import dataclass, field

import numpy as np

from sevens_env.arrays import Records
from sevens_env.engine.state import TABLE
from sevens_env.errors import SevensError
from sevens_env.rules.options import Rules
from sevens_env.rules.records import engine_rules

_LAYOUT_CHECKSUM = zlib.crc32(str(TABLE.descr).encode())


@dataclass(frozen=True)
class Snapshot:
    """Every table of a batch. For use within one version of Sevens: not a format to store."""

    rules: Rules
    # Bytes, because NumPy's copies of records lose their padding.
    data: bytearray = field(repr=False)
    checksum: int

    @classmethod
    def of(cls, rules: Rules, records: Records) -> "Snapshot":
        data = bytearray(records.view(np.uint8).data)
        return cls(rules, data, _checksum(rules, data))

    @property
    def records(self) -> Records:
        return np.frombuffer(self.data, TABLE)

    def checked_records(self, rules: Rules, num_tables: int) -> Records:
        """A copy of the records, provided that they are unchanged and fit such a batch."""
        saved = self.data if isinstance(self.data, bytearray) else b""
        data = np.frombuffer(saved, np.uint8).copy()
        has_its_types = isinstance(self.rules, Rules) and isinstance(self.checksum, int)
        if not has_its_types or _checksum(self.rules, data.data) != self.checksum:
            raise SevensError(
                "the snapshot was changed after save(), or is from another version of Sevens"
            )
        records = np.frombuffer(data, TABLE)
        if (self.rules, len(records)) != (rules, num_tables):
            raise SevensError(
                f"the snapshot is of {len(records)} tables of {self.rules}, "
                f"but this batch has {num_tables} of {rules}"
            )
        return records


def _checksum(rules: Rules, data: bytearray | memoryview) -> int:
    return zlib.crc32(data, zlib.crc32(engine_rules(rules).view(np.uint8).data, _LAYOUT_CHECKSUM))
