"""The word lists that come with the package."""

from importlib.resources import files


def bundled_lines(language: str, name: str) -> list[str]:
    """The entries of `data/words/LANGUAGE/NAME.txt`; none if the language has no such list."""
    resource = files("genrecrawl").joinpath("data", "words", language, f"{name}.txt")
    if not resource.is_file():
        return []
    lines = map(str.strip, resource.read_text(encoding="utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]
