"""An analysis as files: the HTML report, the alerts and the days."""

from hearthwatch.reports.report import write_report
from hearthwatch.reports.tables import write_alerts, write_days

__all__ = ["write_alerts", "write_days", "write_report"]
