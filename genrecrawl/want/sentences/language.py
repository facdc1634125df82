"""The language of a request. A detector alone goes wrong on so few words, so a model is learnt."""

import re
from zlib import crc32

from genrecrawl.text.language import guess_language
from genrecrawl.text.segments import HAN, HIRAGANA, KATAKANA
from genrecrawl.want.sentences.tagger import weights

# The last stands for all others.
LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "no", "pl", "ru", "")
LETTER_SLOTS = 32768

_OTHER_SCRIPTS = "[\u0370-\u03ff\u0530-\u1dff\uac00-\ud7ff]{2}"
_FOR_ENGLISH = 2  # in log-odds: English keywords are often foreign words, or look like them


def sentence_language(sentence: str) -> str:
    if re.search(f"[{HIRAGANA}{KATAKANA}]", sentence):
        return "ja"
    if re.search(f"[{HAN}]", sentence):
        return "zh"
    scores = weights()["languages"][letter_slots(sentence)].sum(axis=0)
    scores[0] += _FOR_ENGLISH
    is_other = not LANGUAGES[scores.argmax()] or re.search(_OTHER_SCRIPTS, sentence)
    return (is_other and guess_language(sentence)) or LANGUAGES[scores[:-1].argmax()]


def letter_slots(sentence: str) -> list[int]:
    """A constant, a detector's guess, and each word with its runs of letters. Names say less."""
    grams = ["", *[f"guess {guess_language(sentence)}"] * 2]
    for at, word in enumerate(re.findall(r"(?<![\w.])[^\W\d_]+(?!\w|\.\w)", sentence)):
        marked = f"<{word.lower()}>"
        grams += [marked, *(letter for letter in marked if not letter.isascii())]
        if word.islower() or not at:
            grams += [
                marked,
                marked[-7:],
                marked[:7],
                *(marked[n : n + 3] for n in range(len(word))),
            ]
        else:
            grams.append(marked[-4:].upper())
    return [crc32(gram.encode()) % LETTER_SLOTS for gram in grams]
