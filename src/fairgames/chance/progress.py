"""A progress bar that stays out of sight unless the work is slow."""

from tqdm import tqdm

PATIENCE = 3  # seconds


def progress(doing: str, total: int | None = None, unit: str = "states") -> tqdm:
    return tqdm(
        desc=doing,
        total=total,
        unit=f" {unit}",
        delay=PATIENCE,
        leave=False,
        miniters=0,
    )
