"""Formulas, superscripts and subscripts as plain text that says the same."""

import re

from selectolax.lexbor import LexborNode

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ORDINAL = re.compile(r"st|nd|rd|th|[eè]re?|[eè]me|TM|[\[(].*|\W+")
_MATHML = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mover": "{}^{}",
    "munder": "{}_{}",
    "munderover": "{}_{}^{}",
    "mfrac": r"\frac{}{}",
    "mroot": r"\sqrt[{1}]{0}",
}
_MATHML_LISTS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}
_DEEPEST = 40


def raised_or_lowered(tag: str, text: str, before: str, after: str) -> str:
    """The text of a <sup> or <sub> that stands between two characters."""
    if tag == "sup" and after in ("/", "⁄"):
        return f" {text}"  # the numerator in 1 1/2
    if before in ("/", "⁄") or (tag == "sup" and _ORDINAL.fullmatch(text) and text not in "+-−"):
        return text
    if tag == "sub" and text.isascii() and text.isdigit():
        return text.translate(_LOWERED)
    is_one_term = re.fullmatch(r"[-−+]?[\w.,]*[-−+]?", text) and not after.isalnum()
    return ("^" if tag == "sup" else "_") + (text if is_one_term else f"({text})")


def tex_of(math: LexborNode) -> str:
    """The TeX that a MathML element was made from, or else its like."""
    source = math.css_first('annotation[encoding*="tex" i]')
    return source.text() if source else math.attrs.get("alttext") or _from_mathml(math, 0)


def _from_mathml(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    children = [child for child in node.iter() if child.is_element_node]
    if tag.startswith("annotation"):
        return ""
    if not children or depth > _DEEPEST:
        text = node.text().strip()
        return f" {text} " if tag == "mtext" or (len(text) > 1 and text.isalpha()) else text
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag in _MATHML and len(parts) == _MATHML[tag].count("{"):
        bare = tag not in ("mfrac", "mroot")
        return _MATHML[tag].format(*(p if bare and len(p) == 1 else f"{{{p}}}" for p in parts))
    joined = _MATHML_LISTS.get(tag, "").join(parts)
    return (
        rf"\sqrt{{{joined}}}" if tag == "msqrt" else f"({joined})" if tag == "mfenced" else joined
    )
