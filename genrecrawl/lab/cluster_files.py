"""A clustering as text, JSON, tables and a matrix."""

import json
import textwrap
from pathlib import Path
from statistics import fmean
from typing import Any

from genrecrawl.dataset.writers import write_table
from genrecrawl.errors import printable
from genrecrawl.files import replacing
from genrecrawl.published.clustering.groups import Clustering
from genrecrawl.terminal import counted

VERSION = 1


def describe(clustering: Clustering, selection: str, *, k_chosen: bool) -> dict[str, Any]:
    """The content of clusters.json."""
    urls, titles = clustering.matrix.urls, clustering.matrix.titles
    groups = [
        {
            "number": number,
            "size": len(group.rows),
            "cohesion": round(fmean(group.similarities), 3),
            "terms": group.terms,
            "representative": {"url": urls[group.rows[0]], "title": titles[group.rows[0]]},
            "summary": group.summary,
            "urls": [urls[row] for row in group.rows],
        }
        for number, group in enumerate(clustering.groups, 1)
    ]
    return {
        "version": VERSION,
        "pages": len(urls),
        "selection": selection,
        "language": clustering.language,
        "k": len(groups),
        "k_chosen": k_chosen,
        "groups": groups,
    }


def as_text(description: dict[str, Any]) -> str:
    heading = f"{counted(description['pages'], 'page')} in {counted(description['k'], 'group')}"
    lines = [heading + (" (set their number with -k)" if description["k_chosen"] else "")]
    for group in description["groups"]:
        page = group["representative"]
        lines += [
            "",
            f"{group['number']}. {', '.join(group['terms'])} ({counted(group['size'], 'page')})",
            f"   Most typical: {textwrap.shorten(page['title'], 80, placeholder='…')}",
            f"   {page['url']}",
            *textwrap.wrap(group["summary"], 100, initial_indent="   ", subsequent_indent="   "),
        ]
    return printable("\n".join(lines))


def write_description(description: dict[str, Any], folder: Path) -> None:
    with replacing(folder / "clusters.json") as path:
        path.write_text(json.dumps(description, indent=1, ensure_ascii=False), encoding="utf-8")


def write_files(clustering: Clustering, description: dict[str, Any], folder: Path) -> None:
    """The two tables also name the matrix's rows and columns, counting from 1 as it does."""
    matrix = clustering.matrix
    write_description(description, folder)
    with replacing(folder / "groups.txt") as path:
        path.write_text(as_text(description) + "\n", encoding="utf-8")

    positions = clustering.positions.astype(float).round(4).tolist()
    pages = sorted(
        (row + 1, matrix.urls[row], matrix.titles[row], number, round(cosine, 4), *positions[row])
        for number, group in enumerate(clustering.groups, 1)
        for row, cosine in zip(group.rows, group.similarities, strict=True)
    )
    header = ("row", "url", "title", "group", "similarity", "x", "y")
    with replacing(folder / "pages.csv") as path:
        write_table(path, header, pages)

    figures = zip(
        clustering.spelt_terms, matrix.totals.tolist(), matrix.pages.tolist(), strict=True
    )
    terms = ((column, *row) for column, row in enumerate(figures, 1))
    with replacing(folder / "terms.csv") as path:
        write_table(path, ("column", "term", "count", "pages"), terms)

    counts = matrix.counts
    with replacing(folder / "matrix.mtx") as path, path.open("w", newline="") as file:
        file.write("%%MatrixMarket matrix coordinate integer general\n")
        file.write("% Term counts. Rows are named in pages.csv, and columns in terms.csv.\n")
        file.write(f"{len(counts)} {counts.width} {len(counts.values)}\n")
        for row, (columns, values) in enumerate(counts.rows(), 1):
            cells = sorted(zip((columns + 1).tolist(), values.tolist(), strict=True))
            file.writelines(f"{row} {column} {count}\n" for column, count in cells)
