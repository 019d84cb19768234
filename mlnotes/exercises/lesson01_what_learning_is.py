"""Lesson 01: a baseline, a measure of performance, a first learner, and features from text."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from mlnotes.baseline import majority_label, word_evidence
from mlnotes.checking import Case, Exercise, Mistake, Quiz, edited
from mlnotes.exercises.inputs import floats
from mlnotes.features import page_features
from mlnotes.validation import accuracy

KINDS = np.array(["books", "garden", "music", "toys"])


def label_lists(rng: Generator) -> Iterator[Case]:
    yield {"y": np.array(["ham", "spam", "spam"])}
    for counts in ([4, 2, 0, 0], [1, 2, 4, 3], [2, 5, 1, 0]):
        yield {"y": rng.permutation(np.repeat(KINDS, counts))}
    yield {"y": np.array(["toys", "music", "books", "music", "toys"])}


def many_labels(rng: Generator) -> Iterator[Case]:
    """So many that a label drawn from y is seldom the commonest."""
    words = rng.permutation([a + b for a in "bcfhmp" for b in ("at", "en", "ill", "ore")])
    counts = [3, *rng.integers(1, 3, len(words) - 1)]
    yield {"y": rng.permutation(np.repeat(words, counts))}


MAJORITY_LABEL = Exercise(
    majority_label,
    cases=label_lists,
    secret_cases=many_labels,
    hints=(
        "Count how often each label occurs. Then return the label that has the largest count.",
        "np.unique gives the k different labels in alphabetical order, and their counts, both "
        "(k,). argmax gives the position of the first largest count.",
        """
        names, counts = np.unique(y, return_counts=True)
        return ___[___.argmax()]
        """,
    ),
    mistakes=[
        Mistake(
            "returns_count",
            "This is how often the commonest label occurs. Return the label itself.",
            lambda y: np.unique(y, return_counts=True)[1].max(),
        ),
        Mistake(
            "returns_position",
            "This is the position of the largest count. Return the label at that position.",
            lambda y: np.unique(y, return_counts=True)[1].argmax(),
        ),
        Mistake(
            "position_in_y",
            "The position of the largest count is looked up in y. It belongs to the list of "
            "different labels.",
            lambda y: y[np.unique(y, return_counts=True)[1].argmax()],
        ),
        Mistake(
            "first_label",
            "This is just the first label in y. Count them all, and return the commonest.",
            lambda y: y[0],
        ),
        Mistake(
            "last_in_alphabet",
            "This is the label that comes last in the alphabet, as max gives. Go by the counts.",
            lambda y: max(y),
        ),
        Mistake(
            "tie_to_first_seen",
            "In a tie this returns the label that occurs first in y. Return the one that comes "
            "first in the alphabet.",
            lambda y: max(y, key=list(y).count),
        ),
        Mistake(
            "spam_or_ham",
            "This only chooses between spam and ham. The labels can be any words, and any number "
            "of them: np.unique finds them all.",
            lambda y: "spam" if np.sum(y == "spam") > np.sum(y == "ham") else "ham",
        ),
    ],
    also_right=lambda y: max(sorted(y), key=list(y).count),
)


def marking(rng: Generator, m: int, wrong: int) -> Case:
    truth = rng.integers(len(KINDS), size=m)
    guesses = (truth + (rng.permutation(m) < wrong)) % len(KINDS)
    return {"y": KINDS[truth], "predictions": KINDS[guesses]}


def marked(rng: Generator) -> Iterator[Case]:
    yield {"y": np.array(["spam", "ham", "ham"]), "predictions": np.array(["spam", "spam", "ham"])}
    for m, wrong in [(5, 1), (7, 5), (8, 0), (11, 4)]:
        yield marking(rng, m, wrong)


def marked_at_random(rng: Generator) -> Iterator[Case]:
    m = int(rng.integers(5, 40))
    yield marking(rng, m, int(rng.integers(1, m)))


ACCURACY = Exercise(
    accuracy,
    cases=marked,
    secret_cases=marked_at_random,
    hints=(
        "Compare each prediction with its label. What share of the comparisons are True?",
        "accuracy = the number that are right / m. Comparing two (m,) arrays gives (m,) values "
        "of True and False, which count as 1 and 0.",
        "return np.mean(___ == ___)",
    ),
    mistakes=[
        Mistake(
            "percentage",
            "This is a percentage. Return a share between 0 and 1.",
            lambda y, predictions: 100 * np.mean(y == predictions),
        ),
        Mistake(
            "all_or_nothing",
            "This only says whether every prediction is right, as // or comparing whole lists "
            "does. Return the share that are.",
            lambda y, predictions: float(np.all(y == predictions)),
        ),
    ],
    also_right=lambda y, predictions: sum(a == b for a, b in zip(y, predictions)) / len(y),
)


def inboxes(rng: Generator) -> Iterator[Case]:
    yield {"X": floats([[1, 0], [1, 1], [0, 1]]), "y": np.array(["spam", "spam", "ham"])}
    for spam, ham, n in [(2, 5, 3), (5, 3, 4), (4, 7, 5)]:
        y = rng.permutation(["spam"] * spam + ["ham"] * ham)
        yield {"X": floats(rng.random((len(y), n)) < 0.55), "y": y}


WORD_EVIDENCE = Exercise(
    word_evidence,
    cases=inboxes,
    hints=(
        "Split the rows of X into the spam and the ham. The mean of a column of 0s and 1s is the "
        "share of its rows that have the word.",
        "evidence = the column means of the spam rows − the column means of the ham rows. Each "
        "is (n,), so the means go down axis 0.",
        """
        in_spam = X[___].mean(axis=___)
        in_ham = ___
        return ___ - ___
        """,
    ),
    mistakes=[
        Mistake(
            "counts",
            "These are counts, which favour the larger pile. Use each pile's share: the mean.",
            lambda X, y: X[y == "spam"].sum(axis=0) - X[y == "ham"].sum(axis=0),
        ),
        Mistake(
            "share_of_all",
            "The counts are divided by all the emails. Divide each by the size of its own pile.",
            lambda X, y: np.where(y == "spam", 1, -1) @ X / len(y),
        ),
        Mistake(
            "spam_only",
            "This is the share in spam alone. Subtract the share in ham.",
            lambda X, y: X[y == "spam"].mean(axis=0),
        ),
        Mistake(
            "wrong_axis",
            "The means run along each email's row. Take them down each word's column: axis=0.",
            lambda X, y: X[y == "spam"].mean(axis=1) - X[y == "ham"].mean(axis=1),
        ),
    ],
    also_right=lambda X, y: [np.mean(c[y == "spam"]) - np.mean(c[y != "spam"]) for c in X.T],
)


def pages(rng: Generator) -> Iterator[Case]:
    """Keywords in the URL alone, the title alone, both, neither, and inside a longer word."""
    keywords = ["shop", "news", "boots"]
    yield {"url": "example.com/shop/42", "title": "Red Boots Sale", "keywords": keywords}
    words = ["sport", "news", "recipe", "shop", "travel", "music", "help"]
    for depth in (1, 2, 4):
        a, b, both, neither, inside = rng.permutation(words)[:5].tolist()
        url = f"example.org/{a.upper()}" + f"/{both}" * depth
        title = f"{b.title()} for {inside}lovers" + f" and {both}" * depth
        yield {"url": url, "title": title, "keywords": [neither, a, b, both, inside][depth // 4 :]}


def longer_pages(rng: Generator) -> Iterator[Case]:
    for page in pages(rng):
        url, title = page["url"] + "/a" * rng.integers(5), page["title"] + " a" * rng.integers(9)
        yield {"url": url, "title": title, "keywords": rng.permutation(page["keywords"]).tolist()}


PAGE_FEATURES = Exercise(
    page_features,
    cases=pages,
    secret_cases=longer_pages,
    hints=(
        "Start a list with the two counts. Then add one entry to it for each keyword.",
        "[slashes in url, words in title, then 1 or 0 for each keyword]: 2 + len(keywords) "
        "numbers. Look for the keywords in a lower-case copy of both texts.",
        """
        features = [url.count(___), len(___)]
        text = (url + " " + title).___()
        for keyword in keywords:
            features.append(int(___ in ___))
        return features
        """,
    ),
    mistakes=[
        Mistake(
            "counts_characters",
            "The second number counts the title's characters. Split it, and count the words.",
            edited(page_features, {"title.split()": "title"}),
        ),
        Mistake(
            "counts_keywords",
            "A keyword that occurs several times is counted each time. Its feature is just 1 or 0.",
            lambda url, title, keywords: (
                page_features(url, title, [])
                + [f"{url} {title}".lower().count(word) for word in keywords]
            ),
        ),
        Mistake(
            "capitals_missed",
            "A keyword written with capitals is missed. .lower() returns a lower-case "
            "copy: look in that.",
            edited(page_features, {".lower()": ""}),
        ),
        Mistake(
            "url_capitals_missed",
            "A keyword with capitals in the URL is missed. Put the URL in lower case too.",
            edited(page_features, {"url.lower()": "url"}),
        ),
        Mistake(
            "title_only",
            "Only the title is searched. A keyword in the URL counts too.",
            edited(page_features, {"keyword in url.lower() or ": ""}),
        ),
        Mistake(
            "url_only",
            "Only the URL is searched. For either, write `word in a or word in b`: "
            "`word in (a or b)` looks only in a.",
            edited(page_features, {" or keyword in title.lower()": ""}),
        ),
        Mistake(
            "counts_pieces",
            "The first number counts the pieces of the URL, which is one more than its slashes.",
            edited(page_features, {'url.count("/")': 'len(url.split("/"))'}),
        ),
        Mistake(
            "always_found",
            "Every keyword gets a 1. `word in a or b` is true whenever b has any text in it: "
            "write `word in a or word in b`.",
            edited(page_features, {"or keyword in title.lower()": "or True"}),
        ),
    ],
    also_right=lambda url, title, keywords: np.array(
        [len(url.split("/")) - 1, len(title.split())]
        + [word in url.lower() or word in title.lower() for word in keywords]
    ),
)

WHICH_IS_EXPERIENCE = Quiz(
    "which_is_experience",
    right="b",
    options={
        "a": "That is the task, T: the job that the program is there to do.",
        "b": "Experience is what the program learns from: here, past trips and how long they took.",
        "c": "That is the performance measure, P: the number that should improve.",
        "d": "A rule that a person wrote is part of the program. It does not grow with use.",
    },
    hints=["Which of the four does the program have more of next month than it has today?"],
)

IMPRESSIVE_ACCURACY = Quiz(
    "impressive_accuracy",
    right="c",
    options={
        "a": "A coin is the wrong rival. Always answering 'honest' needs no skill either.",
        "b": "Accuracy counts all the payments together. It could be reached with no fraud caught.",
        "c": "Always answering 'honest' is right 99 times in 100, so 98 is below the baseline.",
        "d": "It is wrong on 2 payments in 100, but we were not told which. They may be any mix of "
        "missed frauds and false alarms.",
    },
    hints=["What would majority_label answer here, and how often would it be right?"],
)

KIND_OF_PROBLEM = Quiz(
    "kind_of_problem",
    right="a",
    options={
        "a": "The codes are only names. Department 12 is not 'nearly 13', so the label is a class.",
        "b": "The codes look like numbers, but a prediction of 12.5 would mean nothing.",
        "c": "In clustering nobody supplies the groups. Here each past product has its answer.",
        "d": "The program is shown the right answers. It does not have to act and await a reward.",
    },
    hints=["If the right department is 12, is 13 a better guess than 30?"],
)
