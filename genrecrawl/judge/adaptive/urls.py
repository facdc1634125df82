"""What the scorer reads from the shape of a URL."""

_INDEX_NAMES = frozenset({"", "index", "default", "home", "homepage", "main", "welcome"})


def host_of(url: str) -> str:
    """With its port. It is quick, and takes any text."""
    return url.partition("//")[2].partition("/")[0]


def folder_of(url: str) -> str:
    """The URL up to and with its last slash."""
    address = url.partition("?")[0]
    return address[: address.rfind("/") + 1]


def is_front_page(url: str) -> bool:
    """Whether the URL names its folder's first page: an index, or one called after the folder."""
    if "?" in url:
        return False
    *folders, name = url.lower().split("/")[3:] or [""]
    stem = name.partition(".")[0]
    return stem in _INDEX_NAMES or (bool(folders) and stem == folders[-1].lstrip("~"))
