import numpy as np
import pytest

from edge.errors import RipelineError
from edge.files import SHIPPED_MODELS
from edge.vision.crop import CropRule
from export.features import FEATURES
from export.features.regions import REGIONS
from export.heads.classifiers import CLASSIFIERS
from export.heads.reducers import REDUCERS
from export.recipe import Recipe, read_recipe
from export.steps import parameters
from export.training.extractor import Extractor

PAPERS = {"palm-bglam": 45, "gooseberry-colour": 9, "apple-hog": 159, "citrus-leaf": 57}


@pytest.fixture
def read(tmp_path):
    def written(lines):
        keys = {"features": '["glcm"]', "classifier": '"svm"'}
        rest = "".join(f"{key} = {value}\n" for key, value in keys.items() if key not in lines)
        (tmp_path / "mine.toml").write_text(f"{rest}{lines}\n")
        return read_recipe(str(tmp_path / "mine.toml"))

    return written


@pytest.mark.parametrize(("name", "width"), PAPERS.items())
def test_a_paper_recipe_has_the_papers_features_and_survives_a_model_card(name, width):
    recipe = read_recipe(name)
    assert len(Extractor(recipe, CropRule(recipe.size, recipe.size)).names) == width
    assert Recipe.model_validate_json(recipe.model_dump_json()) == recipe


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = (SHIPPED_MODELS / "citrus-leaf.toml").read_text().replace("\n", "\r\n")
    (tmp_path / "Leaf.TOML").write_bytes(text.encode("utf-8-sig"))
    assert read_recipe(str(tmp_path / "Leaf.TOML")) == read_recipe("citrus-leaf")


def test_steps_may_be_names_inline_tables_or_sections(read):
    short = read('features = "hog"\nclassifier = { name = "knn", k = [1, 3] }')
    assert read('[[features]]\nname = "hog"\n[classifier]\nname = "knn"\nk = ["1", 3.0]') == short
    assert str(short.classifier) == "knn(k=[1, 3])"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('reducer = "pca"', 'unknown key "reducer"; did you mean "reducers"?'),
        ('features = ["hog", "gclm"]', 'features #2: there is no "gclm"; did you mean "glcm"?'),
        ('features = ["color-moments"]', 'did you mean "colour-moments"?'),
        ('region = "center"', 'did you mean "centre"?'),
        ('classifier = "SVM"', 'did you mean "svm"?'),
        ('classifier = ["svm", "knn"]', "write a name in quotes"),
        ("classifier = { C = 1 }", "classifier name is missing"),
        ('classifier = { name = "svm", c = 1 }', '"svm" has no setting "c"; did you mean "C"?'),
        ('features = [{ name = "mobilenet", weights = "x" }]', 'did you mean "weight"?'),
        ('reducers = [{ name = "cfs", dimensions = 3 }]', 'no setting "dimensions"; it has none'),
        ('reducers = ["ecfs"]', 'write { name = "ecfs", dimensions = ... }'),
        (
            'classifier = { name = "svm", C = [1, -1] }',
            'C of "svm" cannot be -1; it should be greater than 0',
        ),
        ('classifier = { name = "svm", C = nan }', "a finite number"),
        ('classifier = { name = "svm", C = true }', "cannot be true"),
        ('classifier = { name = "svm", C = [] }', "is an empty list"),
        ('classifier = { name = "svm", kernel = "gauss" }', "'linear', 'poly' or 'rbf'"),
        ('classifier = { name = "mlp", hidden = 0 }', "greater than or equal to 1"),
        (f'classifier = {{ name = "knn", k = {list(range(1, 300))} }}', "1196 combinations"),
        ('features = [{ name = "glcm", levels = 4096 }]', "less than or equal to 64"),
        ('features = [{ name = "glcm", steps = [] }]', "a list of one or more"),
        ('features = [{ name = "glcm", steps = 2 }]', "a list of one or more, in [brackets]"),
        ('region = { name = "centre", side = 200 }', "does not fit in 128 px; lower side to 128"),
        ('region = [{ name = "centre", side = 64 }, { name = "patches", side = 40 }]', "lower side to 32"),
        ('region = [{ name = "patches", side = 40 }, "thorns"]', '"patches" must be the last region'),
        ('region = "threshold"', 'add background = "keep"'),
        ("size = 100000", "size: input should be less than or equal to 1024"),
        ("format = 2\nnovel = 1", "it is in recipe format 2"),
    ],
    ids=lambda text: text[:50],
)
def test_a_mistake_is_named_with_its_way_out(read, lines, message):
    with pytest.raises(RipelineError, match=r"mine\.toml: ") as caught:
        read(lines)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_table_needs_no_picture():
    extractor = Extractor(read_recipe("apple-hog"), None, sensors=["nir", "red"])
    assert (list(extractor.inputs), extractor.names) == (["sensors"], ["nir", "red"])
    assert extractor.run(None, np.array([0.5, 2])).tolist() == [[0.5, 2]]


@pytest.mark.parametrize("features", [[], ["hog", "sensors"]])
def test_a_recipe_of_readings_is_refused_without_them(features):
    with pytest.raises(RipelineError, match="give a table of readings"):
        Extractor(Recipe(features=features, classifier="svm"), CropRule(64, 64))


def test_the_manual_has_every_component_and_setting():
    rows = (SHIPPED_MODELS.parent / "docs" / "recipes.md").read_text(encoding="utf-8").splitlines()
    for name, function in (REGIONS | FEATURES | REDUCERS | CLASSIFIERS).items():
        row = next((row for row in rows if row.startswith(f"| `{name}` |")), "")
        assert row, f"docs/recipes.md lacks {name}"
        for setting in parameters(function, supplied=["cutout", "region", "weights", "data"]):
            assert f"`{setting}" in row, f"docs/recipes.md lacks {setting} of {name}"
