"""Brings the settings that a run stored, in any format version, to the present one."""

from typing import Any

from sevens_env import SevensError

FORMAT_VERSION = 3
_IGNORED_IN_VERSION_2 = {
    "ppo": "temperature final_temperature no_fold_steps final_average",
    "policy_iteration": "clip entropy final_entropy magnet hidden_critic balance_tables",
}


def migrated(settings: dict[str, Any], source: object) -> dict[str, Any]:
    """A file's settings, without its version. A file that states none is left as it is."""
    if (version := settings.pop("format_version", None)) is None:
        return settings
    if version not in range(1, FORMAT_VERSION + 1):
        raise SevensError(
            f"{source} has format version {version!r}, and this Sevens reads 1 to {FORMAT_VERSION}"
        )
    for migrate in (_from_version_1, _from_version_2)[int(version) - 1 :]:
        settings = migrate(settings)
    return {"processes": None} | settings  # A run that stored no number had one process.


def _with_champion_as(settings: dict[str, Any], name: str) -> dict[str, Any]:
    """`champion` meant the champion of the release that stored it."""

    def renamed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(renamed, value))
        return name if value == "champion" else value

    keys = settings.keys() & {"opponents", "start_from"}
    return settings | {key: renamed(settings[key]) for key in keys}


def _from_version_1(settings: dict[str, Any]) -> dict[str, Any]:
    return _with_champion_as(settings, "champion-v1")


def _from_version_2(settings: dict[str, Any]) -> dict[str, Any]:
    """It stored idle settings. With no `method` it was PPO, and with no `balance_tables` off."""
    ignored = _IGNORED_IN_VERSION_2.get(str(settings.get("method", "ppo")), "").split()
    ignored += ["steps"] * ("minutes" in settings)
    complete = {"method": "ppo", "balance_tables": False} | _with_champion_as(
        settings, "champion-v2"
    )
    return {name: value for name, value in complete.items() if name not in ignored}
