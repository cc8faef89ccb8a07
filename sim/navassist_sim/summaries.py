"""Adding to the summary of a run that has been recorded."""

import json
from pathlib import Path
from typing import Any

from navassist.voyages.run_folder import Run


def amend_summary(out: Path, **figures: Any) -> None:
    summary = (Run(out).summary() or {}) | figures
    (out / "summary.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
