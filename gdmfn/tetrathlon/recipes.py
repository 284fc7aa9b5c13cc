"""What a Tetrathlon training is made of."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from gdmfn.errors import UserError
from gdmfn.tetrathlon.corpora import CORPORA

SMALL_BASE = "sentence-transformers/all-MiniLM-L6-v2"


class Recipe(BaseModel):
    """
    Attributes:
        draws: how many examples each corpus gives to training, repeats included.
        balance: by task; 1 draws its answers equally often, 0 as often as the corpus has them.
        task: train that task's classifier instead of Tetrathlon.
        frozen_layers: how many of the encoder's lowest layers stay as they are.
        teacher: a larger classifier, trained first, that labels the other corpora's texts.
        taught_draws: how many of those model-labelled texts training draws.
        group_draws: how many invented, harmless sentences that name a group of people it draws.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    base: str = SMALL_BASE
    draws: dict[str, int]
    balance: dict[str, float] = {}
    task: str | None = None
    learning_rate: float = 1e-4
    batch_size: int = 32
    frozen_layers: int = 0
    teacher: "Recipe | None" = None
    taught_draws: int = 0
    group_draws: int = 0

    def single(self, task: str) -> Self:
        """The same examples of one task, for that task's own classifier."""
        draws = {name: count for name, count in self.draws.items() if CORPORA[name].task == task}
        changes: dict[str, object] = {"task": task, "draws": draws}
        if self.teacher and self.teacher.task != task:
            changes |= {"teacher": None, "taught_draws": 0}
        return self.model_copy(update=changes | {"group_draws": self.group_draws // 3})

    def with_models(self, base: str | None, teacher: str | None, rate: float | None) -> Self:
        """With other base models or another learning rate. A teacher of "none" is left out."""
        changes = {"base": base or self.base, "learning_rate": rate or self.learning_rate}
        if teacher == "none":
            changes |= {"teacher": None, "taught_draws": 0}
        elif teacher and not self.teacher:
            raise UserError("This recipe has no teacher. Leave out --teacher.")
        elif teacher and self.teacher:
            changes["teacher"] = self.teacher.with_models(teacher, None, None)
        return self.model_copy(update=changes)

    def scaled(self, factor: float) -> Self:
        def scale(count: int) -> int:
            return max(1, round(count * factor)) if count else 0

        changes = {name: scale(getattr(self, name)) for name in ("taught_draws", "group_draws")}
        draws = {name: scale(count) for name, count in self.draws.items()}
        teacher = self.teacher and self.teacher.scaled(factor)
        return self.model_copy(update={**changes, "draws": draws, "teacher": teacher})


RECIPES = {
    # Financial PhraseBank's terms keep it out of the weights that ship.
    "shipped": Recipe(
        draws={
            "clickbait": 14_000,
            "tweeteval_sentiment": 3_000,
            "newsmtsc": 6_000,
            "babe": 8_000,
            "basil": 9_000,
            "tweeteval_offensive": 23_000,
            "toxicity": 2_000,
        },
        balance={"bias": 0.7, "toxicity": 0.5},
        teacher=Recipe(
            base="FacebookAI/roberta-base",
            task="sentiment",
            draws={"tweeteval_sentiment": 4_000, "newsmtsc": 3_000},
            learning_rate=3e-5,
            batch_size=16,
            frozen_layers=4,
        ),
        taught_draws=24_000,
        group_draws=1_500,
    ),
    # Every task and every answer equally often (the paper's Eq. 7).
    "paper": Recipe(
        draws=dict.fromkeys(("clickbait", "financial_phrasebank", "basil", "toxicity"), 6_400)
    ),
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise UserError(f"There is no recipe '{name}'. Use {' or '.join(RECIPES)}.")
    return RECIPES[name]
