"""Which articles of one dataset are also in another, as they were or edited."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from gdmfn.data.dataset import Dataset, positions, wording_key

# Ids this short may be row numbers, which unrelated files share.
_ROW_NUMBER = r"^\d{1,7}$"
_LEAST_WORDS_KEPT = 0.3


@dataclass(frozen=True)
class Recognised:
    """For each new article: its row among the old, or −1; whether id and text are unchanged."""

    rows: np.ndarray
    unchanged: np.ndarray


def recognise(old: Dataset, new: Dataset) -> Recognised:
    """By id and text; or else by text, among the labelled; or else, as an edit, by id."""
    same_id = positions(new.articles["id"], old.articles["id"])
    unchanged = (same_id >= 0) & (old.wordings.gather(same_id) == new.wordings).to_numpy()
    if (wordless := new.texts.fill_null("").eq("").to_numpy() & unchanged).any():
        common = new.engagements_of(old.users["id"]) * old.engagements[same_id]
        same_posts = (common.sum(axis=1) > 0) & (new.post_counts == old.post_counts[same_id])
        unchanged &= same_posts | ~wordless
    rows = np.where(unchanged, same_id, _by_text(old, new))
    for row in np.flatnonzero((rows < 0) & (same_id >= 0)).tolist():
        if _is_edit(old, int(same_id[row]), new, row):
            rows[row] = same_id[row]
    return Recognised(rows, unchanged)


def _by_text(old: Dataset, new: Dataset) -> np.ndarray:
    """With or without its headline, which may also have been pasted as part of the text."""

    def forms(dataset: Dataset) -> list[pl.Series]:
        whole = pl.select(wording_key(pl.lit(dataset.texts))).to_series()
        return [dataset.wordings.set(whole.is_null(), None), whole]

    labelled = pl.Series("row", np.flatnonzero(old.targets >= 0))
    known = pl.concat(pl.DataFrame({"row": labelled, "form": one[labelled]}) for one in forms(old))
    known = known.drop_nulls().unique("form", keep="first", maintain_order=True)
    rows = np.append(known["row"], -1)
    by_body, by_whole = (rows[positions(one, known["form"])] for one in forms(new))
    return np.where(by_body >= 0, by_body, by_whole)


def _is_edit(old: Dataset, old_row: int, new: Dataset, row: int) -> bool:
    if old.numbered or new.numbered:
        return False
    if not new.articles["id"].slice(row, 1).str.contains(_ROW_NUMBER).item():
        return True
    before, after = (
        {*(text or "").lower().split()} for text in (old.texts[old_row], new.texts[row])
    )
    return len(before & after) > _LEAST_WORDS_KEPT * len(before | after)
