"""Read text that is not UTF-8. A file does not say which older encoding it is in.

Windows-1252 is the commonest, and the only one taken. A name in another, read as that,
nearly always comes out as nothing that anyone would type, and is refused.
"""

import re

_KEPT_BYTE = re.compile("[\udc80-\udcff]")  # as errors="surrogateescape" leaves one

# The accented letters of French, Spanish and Portuguese, Catalan and Italian, German
# and Dutch, the Scandinavian languages, Icelandic, and Finnish and Estonian.
_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ",
    "áàâãçéêíñóôõúü",
    "àçéèíìïóòúùü",
    "äéèëïöüß",
    "åäæéöøü",
    "áæðéíóöúýþ",
    "áäéíõöšüž",
)
# Marks where people put them. Elsewhere they are another encoding's letters.
_PUNCTUATION = re.compile(
    r"(?<!\w)[“‘«„][^“”«»]+[”’»“](?!\w)"
    r"|’(?=[A-ZÀ-Þ]|[st]\b)|(?<=s)’(?!\w)|(?<=\b[dlL])’|(?<=\b[A-Za-z])´(?=[A-Z])"
    r"|[–—\xa0](?=[A-ZÀ-Þ\d])|(?<!\w)[–—\xa0]|\xa0$|(?<=[\dMN])[°ºª]|(?<=\d)€|(?<=l)·(?=l)"
    r"|(?<!\w)[¡¿](?=.*[!?])"
)
# Western letters, in places where only those of another encoding would stand.
_MISPLACED = re.compile(
    r"[^aeiouyáäéíõöü][šž]|^ž[^aeiou]|œ(?![uid])"  # a Mac's ö, û, é and ú
    r"|(ei|au|o)á"  # DOS's ß
    r"|ì.|[aeo]è$|^è[aeiou]|iæ$|[aeiou]ø"  # Central Europe's ě, č, ć and ř
)


def is_legacy(cell: str) -> bool:
    return not cell.isascii() and bool(_KEPT_BYTE.search(cell))


def read(cell: str) -> str:
    """`cell`, as Windows-1252 if it was not UTF-8."""
    if not is_legacy(cell):
        return cell
    return cell.encode("utf-8", "surrogateescape").decode("cp1252", "replace")


def read_name(cell: str) -> str:
    """As `read`, but a ValueError if the result is no Western name."""
    name = read(cell)
    if name != cell:
        bare = _PUNCTUATION.sub(lambda mark: f" {mark[0][1:-1]} ", name)
        if not all(map(_is_western, re.split(r"[\x00-@\[-`{-\x7f]+", bare))):
            raise ValueError(
                f"the name {name[:60]!r} is in an unknown encoding. "
                "Save the file as CSV UTF-8."
            )
    return name


def _is_western(word: str) -> bool:
    if word.isascii():
        return True
    accented = [letter for letter in word.lower() if not letter.isascii()]
    shouted = word.replace("ß", "").isupper()
    return (
        any(set(accented) <= set(alphabet) for alphabet in _ALPHABETS)
        and len(accented) < max(len(word), 2)
        and (shouted or all(x.isascii() or x.islower() for x in word[1:]))
        and not _MISPLACED.search(word.lower())
    )
