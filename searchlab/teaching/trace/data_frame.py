"""A trace as a pandas DataFrame."""

from html import escape

import pandas

from searchlab.teaching.trace.table import Column, columns_of
from searchlab.teaching.trace.timeline import LISTED
from searchlab.teaching.trace.view import brief


class Trace(pandas.DataFrame):
    """A notebook shows it as the textbook's table. What is computed from it is a plain DataFrame."""

    def _repr_html_(self) -> str | None:
        steps = self.astype(object).where(self.notna(), None).to_dict("records")
        if not (columns := columns_of(steps, brief, self.attrs.get("hidden", ()))):
            return None
        head = "".join(f"<th{_style(each)}>{escape(each.heading)}</th>" for each in columns)
        rows = "".join(
            f"<tr>{''.join(_cell(column, row) for column in columns)}</tr>"
            for row in range(len(steps))
        )
        return (
            "<div class='tex2jax_ignore mathjax_ignore' style='overflow:auto'>"
            f"<table style='table-layout:auto'><thead><tr>{head}</tr></thead>"
            f"<tbody>{rows}</tbody></table><p>{escape(self.attrs.get('note', ''))}</p></div>"
        )


def _cell(column: Column, row: int) -> str:
    entries = column.cells[row]
    more = [f"… {len(entries) - LISTED:,} more"] * (len(entries) > LISTED)
    unbroken = (
        f"<span style='white-space:pre'>{escape(entry)}</span>" for entry in entries[:LISTED] + more
    )
    return f"<td{_style(column)}>{' '.join(unbroken)}</td>"


def _style(column: Column) -> str:
    side = "right" if column.is_number else "left"
    return f" style='text-align:{side};vertical-align:top;white-space:normal;padding:0.3em 0.6em'"
