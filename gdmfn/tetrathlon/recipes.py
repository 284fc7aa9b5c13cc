"""What a Tetrathlon training is made of."""

from math import ceil
from typing import Self, TypeVar

from pydantic import BaseModel, ConfigDict

from gdmfn.errors import UserError
from gdmfn.language.identify import ENGLISH
from gdmfn.language.pretrained import SMALL_ENGLISH, SMALL_MULTILINGUAL
from gdmfn.tetrathlon.corpora import CORPORA

Record = TypeVar("Record", bound=BaseModel)


class Recipe(BaseModel):
    """
    Attributes:
        draws: how many examples each corpus gives to training, repeats included.
        balance: by task; 1 draws its answers equally often, 0 as often as the corpus has them.
        task: train that task's classifier instead of Tetrathlon.
        frozen_layers: how many of the encoder's lowest layers stay as they are.
        teachers: larger classifiers, trained first, whose answers it also learns from.
        group_draws: how many invented, harmless sentences that name a group of people it draws.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    base: str = SMALL_ENGLISH
    language: str = ENGLISH
    draws: dict[str, int]
    balance: dict[str, float] = {}
    task: str | None = None
    learning_rate: float = 1e-4
    batch_size: int = 32
    frozen_layers: int = 0
    teachers: "tuple[Teacher, ...]" = ()
    group_draws: int = 0

    @property
    def corpora(self) -> list[str]:
        others = (name for one in self.teachers for name in (*one.recipe.draws, *one.texts))
        return list(dict.fromkeys([*self.draws, *others]))

    def single(self, task: str) -> Self:
        """The same examples of one task, for that task's own classifier."""
        draws = {name: count for name, count in self.draws.items() if CORPORA[name].task == task}
        teachers = tuple(one for one in self.teachers if one.recipe.task == task)
        return _changed(
            self, task=task, draws=draws, teachers=teachers, group_draws=self.group_draws // 3
        )

    def with_models(self, base: str | None, teacher: str | None, rate: float | None) -> Self:
        """With other base models or another learning rate. A teacher of "none" leaves them out."""
        if teacher and not self.teachers:
            raise UserError("This recipe has no teachers. Leave out --teacher.")
        teachers = tuple(
            _changed(one, recipe=one.recipe.with_models(teacher, None, None))
            for one in self.teachers
            if teacher != "none"
        )
        rate = rate or self.learning_rate
        return _changed(self, base=base or self.base, learning_rate=rate, teachers=teachers)

    def scaled(self, factor: float) -> Self:
        def scale(counts: dict[str, int]) -> dict[str, int]:
            return {name: ceil(count * factor) for name, count in counts.items()}

        teachers = tuple(
            Teacher(
                recipe=one.recipe.scaled(factor),
                texts=scale(one.texts),
                draws=ceil(one.draws * factor),
            )
            for one in self.teachers
        )
        groups = ceil(self.group_draws * factor)
        return _changed(self, draws=scale(self.draws), teachers=teachers, group_draws=groups)


class Teacher(BaseModel):
    """It labels so many training `texts` of each corpus, and its pupil `draws` so many of those."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    recipe: Recipe
    texts: dict[str, int]
    draws: int


def _changed(record: Record, **changes: object) -> Record:
    return record.model_copy(update=changes)


_LARGE = Recipe(
    base="FacebookAI/roberta-base", draws={}, learning_rate=3e-5, batch_size=16, frozen_layers=4
)
RECIPES = {
    # Financial PhraseBank's terms keep it out of the weights that ship.
    "shipped": Recipe(
        draws={
            "clickbait": 19_000,
            "tweeteval_sentiment": 2_500,
            "newsmtsc": 4_000,
            "babe": 5_000,
            "basil": 5_000,
            "tweeteval_offensive": 20_000,
            "toxicity": 1_500,
        },
        balance={"bias": 0.8, "toxicity": 0.4},
        teachers=(
            Teacher(
                recipe=_changed(
                    _LARGE,
                    task="sentiment",
                    draws={"tweeteval_sentiment": 4_000, "newsmtsc": 3_000},
                ),
                texts={
                    "tweeteval_offensive": 10_800,
                    "clickbait": 4_800,
                    "basil": 1_920,
                    "babe": 1_680,
                },
                draws=19_000,
            ),
            Teacher(
                recipe=_changed(
                    _LARGE,
                    task="bias",
                    draws={"babe": 4_000, "basil": 5_000},
                    balance={"bias": 0.8},
                ),
                texts={
                    "basil": 5_900,
                    "babe": 2_600,
                    "newsmtsc": 5_500,
                    "tweeteval_sentiment": 1_000,
                },
                draws=22_000,
            ),
        ),
        group_draws=1_200,
    ),
    # Every task and every answer equally often (the paper's Eq. 7).
    "paper": Recipe(
        draws=dict.fromkeys(("clickbait", "financial_phrasebank", "basil", "toxicity"), 6_400)
    ),
    # The one classifier that the paper has for Weibo.
    "chinese": Recipe(
        base=SMALL_MULTILINGUAL,
        language="zh",
        task="sentiment",
        draws={"chnsenticorp": 6_400},
        learning_rate=5e-5,
        frozen_layers=6,
    ),
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise UserError(f"There is no recipe '{name}'. Choose from: {', '.join(RECIPES)}.")
    return RECIPES[name]
