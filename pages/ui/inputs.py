"""Everything that a visitor has chosen. All else is derived from it."""

from dataclasses import dataclass, replace
from typing import Any

from logreg_core.data.catalog import CATALOG, Entry, Recipe
from logreg_core.data.dataset import Dataset
from logreg_core.data.roles import Roles
from logreg_core.memo import Memo
from logreg_core.model.spec import Spec
from logreg_core.workflow import Study


@dataclass(frozen=True, eq=False)
class Inputs:
    recipe: Recipe
    spec: Spec
    # An upload and its roles are kept while another data set is looked at.
    upload: Dataset | None = None
    upload_roles: Roles | None = None
    uses_upload: bool = False
    # Roles for the recipe's table; None leaves them to the catalog.
    recipe_roles: Roles | None = None
    watched: bool = True
    threshold: float = 0.5
    positive_first: bool = False
    # Counts fresh starts, so that controls which belong to one data set start afresh too.
    start: int = 0

    @classmethod
    def starting(cls, data: str = "moons") -> "Inputs":
        entry = CATALOG[data]
        return cls(Recipe(data=data).but(**entry.recipe), Spec().but(**entry.spec))

    @property
    def entry(self) -> Entry | None:
        return None if self.uses_upload else CATALOG[self.recipe.data]

    def but(self, **changes: Any) -> "Inputs":
        return replace(self, **changes)

    def replaced_by(self, other: "Inputs") -> "Inputs":
        return other.but(upload=self.upload, upload_roles=self.upload_roles, start=self.start + 1)

    def on_upload(self) -> "Inputs":
        """An unfinished run is a wrong answer about a real table, so this uses the optimum."""
        return self.replaced_by(Inputs(self.recipe, Spec(), uses_upload=True, watched=False))

    def with_roles(self, roles: Roles) -> "Inputs":
        return self.but(upload_roles=roles) if self.uses_upload else self.but(recipe_roles=roles)

    def dataset(self, memo: Memo) -> Dataset:
        if self.uses_upload and self.upload:
            return self.upload
        return memo.recall("dataset", self.recipe, self.recipe.build)

    def roles(self, memo: Memo) -> Roles:
        if chosen := self.upload_roles if self.uses_upload else self.recipe_roles:
            return chosen
        dataset, entry = self.dataset(memo), CATALOG[self.recipe.data]
        return memo.recall("roles", self.recipe, lambda: entry.starting_roles(dataset))

    def study(self, memo: Memo) -> Study:
        dataset, roles = self.dataset(memo), self.roles(memo)
        return Study(dataset, roles, self.spec, self.watched, self.threshold, memo)
