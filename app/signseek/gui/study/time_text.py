"""Text for intervals and due times."""

from datetime import datetime, timedelta

from PySide6.QtCore import QCoreApplication, QDate, QLocale

from signseek_engine.study.scheduling import get_study_day


def format_interval(interval: timedelta) -> str:
    if interval.days:
        return QCoreApplication.translate("StudyTime", "%n day(s)", "", interval.days)
    minutes = round(interval / timedelta(minutes=1))
    return QCoreApplication.translate("StudyTime", "{count} min").format(count=minutes)


def format_next_review(due_time: datetime | None, now: datetime) -> str:
    """Return a sentence on when the next review is, or nothing if `due_time` is None."""
    if due_time is None:
        return ""
    today_end = get_study_day(now)[1]
    if due_time < today_end:
        return QCoreApplication.translate("StudyTime", "The next review is later today.")
    if due_time < get_study_day(today_end)[1]:
        return QCoreApplication.translate("StudyTime", "The next review is tomorrow.")
    day = get_study_day(due_time)[0]
    return QCoreApplication.translate("StudyTime", "The next review is on {date}.").format(
        date=QLocale().toString(QDate(day.year, day.month, day.day))
    )
