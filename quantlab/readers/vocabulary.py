"""What the words in users' files mean. Words count whole: "incorrect" is not "correct"."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Literal

Side = Literal["truth", "prediction"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TRUTH = _words(
    "true truth truly actual actuals actually act gold golden ground groundtruth gt reference ref human manual "
    "annotator annotation annotations annotated expert observed obs expected real reel reelle ytrue tatsachlich "
    "wahrheit reviewer rater coder biopsy"
)
PREDICTION = _words(
    "pred preds predict predicted prediction predictions predit predite predicho vorhergesagt vorhersage judge "
    "judged model llm gpt classifier classified detected yhat hat ypred estimate estimated machine auto grader "
    "mapped produced ai algorithm system hf bert roberta claude gemini llama evaluator"
)
# These give way to the words above: "predicted label", "human verdict".
LIKELY_TRUTH = _words("label labels target targets y disease condition outcome")
LIKELY_PREDICTION = _words("test verdict flagged flag output screening")
FILLER = _words("class classes value values status standard result results as is the by says said category")
SCORE = _words(
    "score scores prob probs proba probability probabilities p logit logits confidence conf likelihood margin "
    "decision similarity logodds odds"
)
PROBABILITY = _words("prob probs proba probability probabilities p confidence conf likelihood")
PERCENT = _words("pct percent percentage %")
TOTAL = _words("grand total totals all sum subtotal overall gesamt summe totaal somme")
METRIC = _words(
    "precision recall sensitivity specificity accuracy f1 support error err rate ppv npv tpr fpr percent % pct"
)
AREA = frozenset({"area", "hectares", "ha", "acres", "km2", "km"})
COUNT = _words("count counts cnt freq frequency n num len size total cases records rows obs anzahl star")
ABOUT = _words(
    "id ids reason reasoning rationale explanation critique comment comments note notes text prompt version date "
    "time timestamp tokens latency cost threshold config params settings path temperature"
)
"""A column with one of these words is about a label or a score, and holds neither."""
THRESHOLD = _words("threshold thresholds thresh thr cutoff cut tau seuil")

_JUDGEMENT = _words(
    "rating grade score verdict judgment judgement eval evaluation decision answer positive binary final"
)
_YES = _words(
    "1 + yes y true t p positive positives pos pass passed correct present relevant flagged detected diseased "
    "accept accepted disease sick abnormal reactive positif positiv positivo oui ja si vrai wahr verdadero event"
)
_NO = _words(
    "0 -1 - no n false f negative negatives neg fail failed incorrect absent irrelevant unflagged undetected "
    "reject rejected healthy normal nonreactive negatif negativ negativo non nein faux falsch falso nonevent"
)
_NEGATION = _words("not no non without")
_BLANK = _words("na n/a n.a. n.a nan null #n/a <na> nat \\n .")
_UNSURE = re.compile(
    r"unsure|unclear|uncertain|undetermined|undecided|indeterminate|inconclusive|equivocal|abstain(?:ed)?|"
    r"skip(?:ped)?|idk|un(?:readable|interpretable|evaluable|verifiable)|not (?:sure|clear)|"
    r"(?:can ?(?:no)?t|don ?t|do not|unable to) (?:tell|know|say|decide|determine)"
)
_NOT_YET = re.compile(
    r"tbd|tbc|todo|pending|blank|no label|(?:un|not )(?:labell?ed|rated|scored|graded|reviewed|assigned|judged|"
    r"tested|assessed|evaluated|checked)|not (?:run|done)"
)
_NO_ANSWER = re.compile(
    r"[-—_/.? ]+|n d|ignored?|timeout|timed out|unparse?able|unparsed|unanswered|undefined|unknown|"
    r"# (?:value|ref|div 0|name|null|num)\b.*|no (?:data|answer|verdict|response|result)|"
    rf"not (?:applicable|available|known|determined)|{_UNSURE.pattern}|{_NOT_YET.pattern}"
)
_FAILURE = _words("error errors err parsable parseable invalid maybe exception missing")
CODES = ("-1", "-9", "-99", "-999", "99", "999")
"""Numbers that often stand for no value."""
_MIDDLE = _words("neutral mixed other partial partially")


@lru_cache(maxsize=4096)
def tokens(text: str) -> tuple[str, ...]:
    """The words and numbers of a name, in lower case and without accents.

    >>> tokens("yTrue"), tokens(".pred_Réel"), tokens("Actual: -1"), tokens("Test −")
    (('y', 'true'), ('pred', 'reel'), ('actual', '-1'), ('test', '-'))
    """
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text[:200]).replace("−", "-").replace("–", "-")
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    plain = re.sub(r"\b(gpt|llama|claude|gemini|bert)(?=\d)", r"\1 ", plain)
    return tuple(re.findall(r"(?<![^\W_])-\d+|\d+\.\d+|[^\W_]+|[+-](?=\)?\s*$)|[%?]", plain))


def has(text: str, wanted: Collection[str]) -> bool:
    """Whether one of the words of `text` is among `wanted`."""
    return any(token in wanted for token in tokens(text))


def only(text: str, wanted: Collection[str]) -> bool:
    """Whether `text` has words, and no others than `wanted`."""
    return bool(tokens(text)) and all(token in wanted for token in tokens(text))


def side(name: str) -> Side | None:
    """Whether a name speaks of the truth or of the classifier.

    >>> [side(name) for name in ("y_test", "Test positive", "predicted_label", "Predicted True", "actual/pred")]
    ['truth', 'prediction', 'prediction', 'prediction', None]
    """
    found = set(tokens(name))
    if found == {"y", "test"}:
        return "truth"
    if found & {"row", "column"} and found <= {"row", "column", "labels"}:  # A pivot table's own words.
        return None
    if tokens(name)[-1:] == ("true",) and len(found) > 1 and found & (PREDICTION | LIKELY_PREDICTION):
        found.discard("true")
    for truth, prediction in ((TRUTH, PREDICTION), (LIKELY_TRUTH, LIKELY_PREDICTION)):
        if found & (truth | prediction):
            return (
                None if found & truth and found & prediction else "truth" if found & truth else "prediction"
            )
    return None


def names_output(names: Iterable[str]) -> bool:
    """Whether a header names a score or a verdict."""
    return any(has(name, SCORE) or side(name) == "prediction" for name in names)


def names_role_only(name: str) -> bool:
    """Whether a column's name says its role and no more: "human_label" does, "human_reviewed" does not."""
    known = TRUTH | PREDICTION | LIKELY_TRUTH | LIKELY_PREDICTION | SCORE | PERCENT | _JUDGEMENT
    known |= FILLER - {"is", "by"}
    return all(word in known or any(map(str.isdigit, word)) for word in tokens(name))


def negated(key: str) -> str | None:
    """The class that `key` is the opposite of: "spam" for "not spam"."""
    first, _, rest = key.partition(" ")
    return rest if first in _NEGATION and rest else None


@lru_cache(maxsize=4096)
def class_key(text: str) -> str:
    """One spelling for all the ways to write a class.

    >>> [class_key(text) for text in (" YES", "1.0", "+1", "LABEL_1", "Not  spam", "1.000e+00", ".00", "~D")]
    ['yes', '1', '1', '1', 'not spam', '1', '0', 'not d']
    """
    text = re.sub(r"(?i)^(?:_*(?:label|class)[_ ]*|\+)(?=\d+(?:[.,]0+)?$)", "", text.strip())
    text = re.sub(r"^[~¬](?=[^\W\d])", "not ", re.sub(r"^[.,]0+$", "0", text))
    text = re.sub(r"(?i)^([-−]?\d+)(?:[.,]0+)?(?:e\+?0+)?$", r"\1", text)
    return " ".join([*re.findall(r"[<>≤≥]=?|#|\+\+", text), *tokens(text)]) or text


def sign(key: str) -> int | None:
    """1 for a way of saying yes, 0 for no."""
    said = {1 if word in _YES else 0 if word in _NO else None for word in key.split()}
    if len(said) == 1:
        return said.pop()
    return 0 if negated(key) in _YES else None


def signs(keys: Iterable[str]) -> dict[str, int | None]:
    """The `sign` of classes that stand together, so that "spam" is a yes beside "not spam".

    A dash is a no only beside a plus. Elsewhere people write it for "no answer".
    """
    found = {key: sign(key) for key in keys}
    if "-" in found and "+" not in found:
        found["-"] = None
    for key in list(found):
        if (rest := negated(key)) in found and found[rest] is None:
            found[key], found[rest] = 0, 1
    return found


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says so."""
    return not text.strip() or text.strip().casefold() in _BLANK


def is_failure(key: str) -> bool:
    """Whether a class is no class but a verdict that went wrong, or a labeller's doubt."""
    return has(key, _FAILURE) or key in CODES[1:] or any(map(is_no_answer, re.findall(r"\w+|\?", key)))


def is_no_answer(key: str) -> bool:
    """Whether a failure cannot even be one of two classes, as "invalid" can."""
    return _NO_ANSWER.fullmatch(key) is not None


def is_unsure(key: str) -> bool:
    """Whether a label says that someone looked at the row and could not tell."""
    return _UNSURE.fullmatch(key) is not None


def is_not_yet(key: str) -> bool:
    """Whether a label says that nobody has looked at the row."""
    return _NOT_YET.fullmatch(key) is not None


def is_middle(key: str) -> bool:
    """Whether a class is a usual third one beside yes and no."""
    return has(key, _MIDDLE) or key.lstrip("-").isdecimal()
