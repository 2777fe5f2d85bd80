"""The few lines that end a run."""

from orchestration.printing import opened
from warehouse.release.folder import Folder


def print_summary(folder: Folder, seconds: float) -> None:
    with opened(folder.root) as db:
        tables = db.execute("FROM meta_tables").fetchall()
    print(f"{len(tables)} tables in {folder.root} ({seconds:.1f} s)")
