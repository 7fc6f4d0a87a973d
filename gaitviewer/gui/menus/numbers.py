"""Asking for one number."""

from PySide6.QtWidgets import QLineEdit, QWidget

from gaitviewer.gui.dialogs import build_dialog
from gaitviewer.gui.widgets import label


def ask_number(
    parent: QWidget, title: str, question: str, verb: str, now: float | None, limits: tuple[float, float]
) -> float | None:
    """Ask for a number, with a decimal comma or point. One outside the limits is refused, not quietly changed."""
    field, refusal = QLineEdit("" if now is None else f"{now:.10g}"), label(role="bad")
    field.setAccessibleName(question)
    dialog, accept = build_dialog(parent, title, [label(question, wrap=True), field, refusal], verb)

    def typed() -> float | None:
        try:
            number = float(field.text().replace(",", "."))
        except ValueError:
            return None
        return number if limits[0] <= number <= limits[1] else None

    def check() -> None:
        accept.setEnabled(typed() is not None)
        wrong = field.text().strip() and typed() is None
        refusal.setText(f"Give a number from {limits[0]:g} to {limits[1]:g}." if wrong else "")

    field.textChanged.connect(check)
    check()
    field.selectAll()
    field.setFocus()
    number = typed() if dialog.exec() else None
    dialog.deleteLater()
    return number
