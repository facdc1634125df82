"""Fit the tagger that reads requests: `python -m training.sentences`.

It needs torch and wordfreq, and half an hour. `training/requests/README.md` describes the data.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from torch import nn
from wordfreq import top_n_list

from genrecrawl.page.kinds.names import listed_names
from genrecrawl.text.encoder import words_in_context
from genrecrawl.want.sentences import tagger
from genrecrawl.want.sentences.language import LANGUAGES, LETTER_SLOTS, letter_slots
from genrecrawl.want.sentences.lexicon import lexicon
from genrecrawl.want.sentences.tagger import Role
from genrecrawl.want.sentences.tokens import SLOTS, Token, token_inputs, tokenize
from genrecrawl.want.sentences.understanding import plain_text

HERE = Path(__file__).parent
VARIANTS = 3  # of each request, the first as it was written
EPOCHS, BATCH, WIDTH, SPELLING = 9, 48, 96, 32
MARK = re.compile(r"(\[|\{|<[-+#=*@~]?(?!=? ))(.+?)(?:]|}|(?<! )>)")
ROLES = dict(zip(("[", "{", "<", "<+", "<-", "<#", "<=", "<*", "<@", "<~"), Role, strict=True))
OTHER_LANGUAGES = ("tr", "fi", "cs", "sk", "hu", "ro", "id", "vi", "sh", "lt", "uk", "bg")
TOPICS = (Role.SUBJECT, Role.NARROWING, Role.EXCLUSION)


class Piece(NamedTuple):
    role: Role | None
    tokens: list[Token]


class Request(NamedTuple):
    text: str
    pieces: list[Piece]
    language: str
    domain: str
    implied: str


def marked_requests() -> Iterator[Request]:
    for path in sorted((HERE / "requests").glob("*.txt")):
        for section in f"\n{path.read_text('utf-8')}".split("\n# ")[1:]:
            heading, *lines = section.splitlines()
            language, domain, implied = [path.stem, *heading.split(), ""][:3]
            for line in lines:
                yield Request(*parsed(plain_text(line), language), language, domain, implied)


def parsed(line: str, language: str) -> tuple[str, list[Piece]]:
    chatter, *rest = MARK.split(line)
    text, owners = chatter, [(None, 0)] * len(chatter)
    for mark, marked, chatter in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        owners += [(ROLES[mark], len(text))] * len(marked) + [(None, 0)] * len(chatter)
        text += marked + chatter
    runs = groupby(tokenize(text, language), lambda token: owners[token.end - 1])
    return text, [Piece(role, list(tokens)) for (role, _), tokens in runs]


class Variations:
    """New requests from old: stretches change places, words are replaced, and ends are added."""

    def __init__(self, requests: list[Request]) -> None:
        self.pools = defaultdict(list)
        for request in requests:
            for at, piece in enumerate(request.pieces):
                if piece.role:
                    self.pools[self.place(request, at)].append(piece.tokens)
            for side in "opening", "ending":
                if cut := self.loose_end(request, side):
                    self.pools[request.language, side].append(cut)
        self.words = {code: common_words(code)[1500:15_000] for code in LANGUAGES[:-1]}
        denial = lexicon("en").pattern("{not}|out|less|besides|avoid")
        self.fillers = [word for word in common_words("en")[:600] if not denial.fullmatch(word)]

    @staticmethod
    def is_joint(request: Request, at: int) -> bool:
        """Whether it is chatter between two subjects, and more than "and" or a comma."""
        roles = [piece.role for piece in request.pieces[max(at - 1, 0) : at + 2]]
        return roles == [Role.SUBJECT, None, Role.SUBJECT] and len(request.pieces[at].tokens) > 1

    @staticmethod
    def place(request: Request, at: int) -> tuple[object, ...]:
        """Stretches in places that are alike can stand in for each other."""
        role, tokens = request.pieces[at]
        roles = [piece.role for piece in request.pieces]
        before = request.pieces[at - 1].tokens[-1].text.lower() if at else ""
        if role in TOPICS:
            is_qualifier = roles[at + 1 : at + 2] == [Role.KIND]
            is_clause = before in ("that", "where", "which", "who", "you", "to", "")
            place = "qualifier" if is_qualifier else before if is_clause else "object"
            if roles[at + 1 : at + 2] == [Role.NARROWING]:  # "vegan" in "vegan cakes or pies"
                place = "shared"
            elif role == Role.NARROWING and roles[at - 1] in TOPICS:
                place = "last" if roles[at + 2 : at + 3] != [Role.SUBJECT] else "first"
            is_linked = role == Role.NARROWING and roles[at - 1] == Role.KIND
            return request.language, request.domain, place, is_linked, not at and request.implied
        if role == Role.KIND:
            is_described = Role.DESCRIPTION in roles
            return request.language, role, request.domain, is_described
        is_short = len(tokens) < 3 and role == Role.WISH
        return request.language, role, not at, is_short, not before.isalpha(), roles[at - 1]

    @staticmethod
    def loose_end(request: Request, side: str) -> list[Piece]:
        """Chatter before a kind, or a last clause that any request could end with."""
        pieces = request.pieces
        if side == "opening":
            at = next((n for n, p in enumerate(pieces) if p.role not in (None, Role.WISH)), 0)
            is_plain = not request.implied and pieces[at].role == Role.KIND
            return pieces[:at] if is_plain else []
        loose = (None, Role.WISH, Role.LANGUAGE, Role.LIMIT, Role.EXCLUSION, Role.COLUMN)
        for at, piece in enumerate(pieces):
            excludes = [later.role for later in pieces[at + 1 : at + 2]] == [Role.EXCLUSION]
            opens = at and not piece.role and (excludes or piece.tokens[0].text in ",.;")
            if opens and all(later.role in loose for later in pieces[at:]):
                is_first = all(earlier.role not in loose[2:] for earlier in pieces[:at])
                is_marked = any(later.role for later in pieces[at:])
                return pieces[at:] if is_first and is_marked else []
        return []

    def of(self, request: Request) -> list[Piece]:
        pieces, language = list(request.pieces), request.language
        for at, (role, tokens) in enumerate(pieces):
            if role and random.random() < (0.5 if role in TOPICS else 0.3):
                first, *rest = random.choice(self.pools[self.place(request, at)])
                tokens = [first._replace(is_attached=tokens[0].is_attached), *rest]
            if role in TOPICS and language in self.words and request.domain == "any":
                tokens = [self.replaced(token, language) for token in tokens]
            if language == "en" and self.is_joint(request, at) and random.random() < 0.15:
                tokens = [*tokens, Token(random.choice(self.fillers), 0, 0, False, 0)]
            pieces[at] = Piece(role, tokens)
        leads = Role.KIND in [piece.role for piece in pieces[:2]] and pieces[0].role
        if leads and random.random() < 0.25:
            pieces = random.choice(self.pools[language, "opening"] or [[]]) + pieces
        if random.random() < 0.18 and pieces[-1].tokens[-1].text not in ".?!":
            pieces += random.choice(self.pools[language, "ending"] or [[]])
        elif random.random() < 0.15 and pieces[-1].tokens[-1].text not in ".?!":
            pieces.append(Piece(None, [Token(".", 0, 0, True, 0)]))
        return pieces

    def replaced(self, token: Token, language: str) -> Token:
        if len(token.text) < 5 or random.random() > 0.12:
            return token
        return Token(random.choice(self.words[language]), 0, 0, token.is_attached, 0)


@cache
def common_words(language: str) -> list[str]:
    return [word for word in top_n_list(language.replace("no", "nb"), 25_000) if word.isalpha()]


class Network(nn.Module):
    def __init__(self, inputs: int, context: int) -> None:
        super().__init__()
        self.meaning, self.spelling = nn.Linear(inputs, 96), nn.Embedding(SLOTS, SPELLING)
        nn.init.normal_(self.spelling.weight, std=0.02)
        self.context = nn.Linear(context, 96)
        self.lstm = nn.LSTM(192 + SPELLING, WIDTH, tagger.LAYERS, bidirectional=True, dropout=0.25)
        self.tags = nn.Linear(2 * WIDTH, len(tagger.TAGS))
        self.implied = nn.Linear(2 * WIDTH, len(tagger.IMPLIED_KINDS))
        self.steps = nn.Parameter(torch.zeros(len(tagger.TAGS), len(tagger.TAGS)))

    def loss(self, rows, slots, tags, implied, context):
        """Of requests of one length. The first axis is the token's place."""
        # A word that loses its spelling, or everything, must be told by its meaning or its place.
        # The words that exclude keep theirs, lest unknown ones be taken to exclude.
        luck = torch.rand(*tags.shape, 1)
        is_cue = (tags == 0) & (tags == tagger.TAGS.index((Role.EXCLUSION, True))).any(0)
        meanings = torch.tanh(self.meaning(nn.functional.dropout(rows, 0.1)))
        meanings = meanings * ((luck > 0.04) | is_cue[..., None])
        context = torch.tanh(self.context(context.float())) * (torch.rand(tags.shape[1], 1) > 0.1)
        states = torch.cat([meanings, context, self.spelling(slots).sum(2) * (luck > 0.3)], 2)
        states = nn.functional.dropout(self.lstm(nn.functional.dropout(states, 0.15))[0], 0.25)
        scores, steps = self.tags(states), self.steps + torch.from_numpy(tagger.allowed_steps())
        right = scores.gather(2, tags[..., None]).sum() + steps[tags[:-1], tags[1:]].sum()
        reached, odds = steps[0] + scores[0], steps.exp()
        for row in scores[1:]:
            top = reached.detach().amax(1, keepdim=True)
            reached = ((reached - top).exp() @ odds + 1e-30).log() + top + row
        kinds = nn.functional.cross_entropy(self.implied(states.amax(0)), implied, reduction="none")
        return reached.logsumexp(1).sum() - right - steps[0, tags[0]].sum() + kinds.sum()


def example(request: Request, pieces: list[Piece]) -> tuple[np.ndarray, ...]:
    tokens = [token for piece in pieces for token in piece.tokens]
    if random.random() < 0.15:
        tokens = [token._replace(text=token.text.lower()) for token in tokens]
    tags = [
        tagger.TAGS.index((role, not role or not at))
        for role, tokens_ in pieces
        for at in range(len(tokens_))
    ]
    is_named = any(piece.role == Role.KIND for piece in pieces)
    implied = -100 if is_named else tagger.IMPLIED_KINDS.index(request.implied)  # -100 is ignored
    return *token_inputs(tokens, request.language), np.array(tags), np.array(implied)


def batches(requests: list[Request], variations: Variations) -> Iterator[list[torch.Tensor]]:
    by_length = defaultdict(list)
    for request, variant in random.sample(
        every := list(product(requests, range(VARIANTS))), len(every)
    ):
        pieces = variations.of(request) if variant else request.pieces
        words = [token.text for piece in pieces for token in piece.tokens]
        by_length[len(words)].append((words, example(request, pieces)))
    for length, alike in by_length.items():
        for at in range(0, len(alike), BATCH):
            sentences, made = zip(*alike[at : at + BATCH], strict=True)
            parts = [np.stack(part, min(1, part[0].ndim)) for part in zip(*made, strict=True)]
            context = words_in_context(sentences).reshape(len(made), length, -1).swapaxes(0, 1)
            yield list(map(torch.from_numpy, [*parts, context.astype("f2", order="C")]))


def fit_tagger(requests: list[Request]) -> dict[str, np.ndarray]:
    lessons = list(batches(requests, Variations(requests)))
    network = Network(lessons[0][0].shape[2], lessons[0][-1].shape[2])
    wide = network.context.weight  # with so many inputs, it needs smaller steps
    groups = [
        {"params": [each for each in network.parameters() if each is not wide]},
        {"params": wide},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    for epoch in range(EPOCHS):
        for group, rate in zip(optimizer.param_groups, (5e-3, 1e-3), strict=True):
            group["lr"] = rate * min(1, 1.2 * (1 - epoch / EPOCHS)) ** 1.5
        total = 0.0
        for batch in random.sample(lessons, len(lessons)):
            optimizer.zero_grad()
            (loss := network.loss(*batch) / BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5)
            optimizer.step()
            total += loss.item() / len(lessons)
        print(f"Epoch {epoch + 1}: loss {total:.2f}", flush=True)
    return {name: weights.numpy() for name, weights in network.state_dict().items()}


def fit_languages(requests: list[Request]) -> np.ndarray:
    """From the requests, their subjects alone, and words drawn by frequency, some borrowed."""
    texts = [(r.text, r.language) for r in requests if r.language in LANGUAGES]
    texts += [pair for pair in texts if pair[1] != "en"] * 5
    texts += [
        (r.text[tokens[0].start : tokens[-1].end], "en")
        for r in requests
        for role, tokens in r.pieces
        if role and r.language == "en"
    ]
    texts += [
        (name, code)
        for names in listed_names().values()
        for code in LANGUAGES[:-1]
        for name in names.get(code, "").split(", ") * 3
        if name and (code == "en" or name not in names["en"])
    ]
    for code in *LANGUAGES[:-1], *OTHER_LANGUAGES:
        common = common_words(code)
        odds = np.cumsum(np.arange(5, len(common) + 5) ** -0.85).tolist()
        for _ in range(40_000 if code == "en" else 7_000 if code in LANGUAGES else 1_200):
            phrase = random.choices(common, cum_weights=odds, k=random.randint(1, 5))
            if len(phrase) > 1 and random.random() < 0.3:
                lender = common_words(random.choice(LANGUAGES[:7]) if code == "en" else "en")
                phrase.insert(random.randrange(3), lender[random.randrange(1000, len(lender))])
            capitals = 0.4 if code == "de" else 0.1
            text = " ".join(w.title() if random.random() < capitals else w for w in phrase)
            texts.append((text, code if code in LANGUAGES else ""))
    slots = [letter_slots(text) for text, _ in texts]
    bounds = np.cumsum([0, *map(len, slots)])
    rows = csr_matrix(
        (np.ones(bounds[-1]), np.concatenate(slots), bounds), (len(texts), LETTER_SLOTS)
    )
    model = LogisticRegression(C=0.6, fit_intercept=False, solver="saga", max_iter=20, tol=0.01)
    coefficients = model.fit(rows, [LANGUAGES.index(code) for _, code in texts]).coef_.T
    return np.round(coefficients * 8) / 8  # few distinct values pack well


def save(arrays: dict[str, np.ndarray]) -> None:
    scales = {name: np.abs(array).max() / 127 for name, array in arrays.items()}
    levels = {name: np.round(arrays[name] / scales[name]).astype(np.int8) for name in arrays}
    path = HERE.parent / "genrecrawl/data/sentences" / tagger.MODEL_FILE
    np.savez_compressed(path, names=list(scales), scales=list(scales.values()), **levels)


def main() -> None:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    requests = list(marked_requests())
    arrays = {"languages": fit_languages(requests)}
    for member in range(tagger.MEMBERS):
        arrays |= {f"{member} {name}": weights for name, weights in fit_tagger(requests).items()}
    save(arrays)


if __name__ == "__main__":
    main()
