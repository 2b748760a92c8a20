"""Each paper's whole table of results as candidates, and where ours cannot be the same."""

from collections.abc import Callable
from dataclasses import dataclass

from edge.errors import RipelineError, suggest
from export.comparison.candidates import Candidate, Choices, combine
from export.recipe import read_recipe

_EVERY_PAPER = (
    "Photos of one fruit stay on one side of every split, and scaling, reducers and grids are fitted inside "
    "each training fold. The winner is scored on folds that did not choose it.",
)


@dataclass(frozen=True)
class Paper:
    recipe: str
    published: str  # on the authors' own data
    tables: Callable[[], list[Choices]]
    differences: tuple[str, ...]
    rank_by: str = "accuracy"

    @property
    def departures(self) -> tuple[str, ...]:
        return self.differences + _EVERY_PAPER

    def candidates(self) -> list[Candidate]:
        base = [Candidate(self.recipe, read_recipe(self.recipe))]
        return [each for choices in self.tables() for each in combine(base, choices)]


def _palm() -> list[Choices]:
    svm = (
        "svm(kernel=[linear, poly, rbf], degree=[1, 2, 3, 4], gamma=[0.5, 0.005, 0.0002, 0.00005],"
        " C=[1, 10, 100, 500, 1000])"
    )
    hidden = dict.fromkeys(("colour-statistics", "glcm", "gabor"), [10, 20, 30])  # noqa: RUF024
    hidden |= {"hue-histogram": [10, 15, 20], "bglam": [11, 22, 33]}
    return [
        Choices(
            regions=["whole, centre(side=50), centre(side=100), thorns"],
            features=[feature],
            classifiers=[f"mlp(activation=logistic, hidden={widths})", "knn", svm],
        )
        for feature, widths in hidden.items()
    ]


def _gooseberry() -> list[Choices]:
    reducers = ["pca, lda, ica, ecfs, mcfs(clusters=2), ica+ecfs, ica+mcfs(clusters=2)"]
    best_spaces = ["none, pca(dimensions=7), lda, ica, ecfs(dimensions=5), mcfs(clusters=2, dimensions=7)"]
    return [
        Choices(reducers=reducers, dimensions=["1-9"]),
        Choices(reducers=[f"mcfs(clusters={count})" for count in range(1, 10)], dimensions=["7"]),
        Choices(reducers=["none"]),
        Choices(reducers=best_spaces, classifiers=["pnn, cart, knn"]),
    ]


def _apple() -> list[Choices]:
    classifiers = [
        "mlp(hidden=[64, 128, [128, 64]], alpha=[1e-4, 1e-2])",
        "svm(kernel=[linear, rbf], C=[1, 10, 100], gamma=[scale, 0.01, 0.001])",
        "forest(trees=[101, 301], depth=[any, 20])",
        "knn(distance=euclidean, weights=[uniform, distance])",
    ]
    return [Choices(features=["hog+colour-moments, hog, colour-moments"], classifiers=classifiers)]


def _citrus() -> list[Choices]:
    regions = [f"threshold+patches(side={side})" for side in (128, 64, 32, 16)]
    return [Choices(regions), Choices(regions, classifiers=["forest, naive-bayes, entropy-tree"])]


PAPERS = {
    "palm": Paper(
        "palm-bglam",
        "92% to 93% for ripeness and 93% for type, with BGLAM and a network",
        _palm,
        (
            "The paper does not describe its segmentation, or its first two regions. Ours are the whole "
            "fruit and its central 50 and 100 px, once its box is scaled to 256 px.",
            "It gives no settings for its five feature sets. Ours are chosen to give the widths of its "
            "networks' inputs: 40, 25, 40, 45 and 40.",
            "It does not say how thorns were found. Our `thorns` region is a stand-in: thin, sharp detail.",
            "Its network has one output, with targets out of order. Ours has one for each class.",
            "It chose every setting on its test third.",
        ),
    ),
    "gooseberry": Paper(
        "gooseberry-colour",
        "a mean F-measure of 71.99% over seven levels, with 7 principal components and an SVM",
        _gooseberry,
        (
            "The paper does not describe its segmentation, or how it averaged F over classes. We weigh "
            "classes alike.",
            "Hue is averaged around the circle, since it wraps at red.",
            "Its ECFS and MCFS are given only in figures. Ours are the usual forms of both.",
            "It gives no ranges for its tuning. The grids are ours.",
            "It fitted its reducers before splitting, and reported the folds that chose its settings.",
        ),
        rank_by="f1",
    ),
    "apple": Paper(
        "apple-hog",
        "98.62% on ten varieties, with HOG, colour moments and a network",
        _apple,
        (
            "The paper gives no image size. 192 px gives its 144 HOG values.",
            "Our HOG votes for one bin, where MATLAB's shares a vote between two.",
            "It gives neither its grids nor their winners. The grids are ours.",
            "We also score each of its two feature sets alone.",
            "It split photos at random, though it took several of each apple.",
        ),
    ),
    "citrus": Paper(
        "citrus-leaf",
        "98.14% on eight varieties, with 256 px patches, radiometer readings and a network",
        _citrus,
        (
            "Five of its 15 chosen features come from a radiometer. Give such readings with --sensors.",
            "We work at half its resolution: our patches of 128 to 16 px stand for its 256 to 32.",
            "It gives no threshold or patch layout. We use Otsu's, and four around the leaf's centre.",
            "Its features, and the search that CFS uses, take their usual definitions.",
            "An entropy tree stands in for Weka's J48.",
            "It split and scored patches, so that one leaf fell on both sides. We score leaves.",
        ),
    ),
}


def paper_named(name: str) -> Paper:
    """By its own name or its recipe's."""
    for key, paper in PAPERS.items():
        if name in (key, paper.recipe):
            return paper
    raise RipelineError(f'there is no paper "{name}"; {suggest(name, PAPERS)}')
