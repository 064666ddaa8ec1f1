"""NumPy's arrays and pandas' frames mean what lists and CSV files do."""

import numpy as np
import pandas as pd
import pytest

import ritzkit
from studies import normal_mean, solve


def means(study):
    return solve(study)["bayes"]["summary"]["mean"]


@pytest.mark.parametrize(
    "y",
    [
        [1, 0, 1, 1],
        np.array([1.0, 0, 1, 1]),
        np.array([1, 0, 1, 1], dtype=np.uint8),
        np.array([1, 0, 1, 1], dtype=">f4"),
        np.array([1, 0, 1, 1], dtype=object),
        np.array([True, False, True, True]),
        np.array([1.0, 9, 0, 9, 1, 9, 1])[::2],
        pd.Series([1, 0, 1, 1], index=[7, 5, 3, 1]),
        pd.Series([1, 0, 1, 1], dtype="Int64"),
        pd.Series([True, False, True, True], dtype="boolean"),
    ],
)
def test_any_column_of_numbers_is_data(y):
    assert means(normal_mean({"y": y}))["mu"] == pytest.approx(3 / 5)


def test_a_million_rows_arrive_to_the_last_bit():
    y = np.random.default_rng(1).normal(1 / 3, 1, 1_000_000)
    for data in ({"y": y}, {"y": y.tolist()}, pd.DataFrame({"y": y})):
        found = means(normal_mean(data, laplace={}, reference=False))["mu"]
        assert found == pytest.approx(y.sum() / (y.size + 1), rel=1e-10)


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_a_matrix_keeps_its_rows(layout):
    covariance = np.array([[2, 0.5], [0.5, 1]])
    y = np.array([[1.0, 2], [3, 5], [0, 4]])
    model = "m ~ normal(0, 1) \n y ~ multi_normal(m, S)"
    data = {"y": layout(y), "S": covariance}
    found = means({"bayes": {"parameters": ["m[2]"], "data": data, "model": model}})
    precision = np.linalg.inv(covariance)
    expected = np.linalg.solve(np.eye(2) + 3 * precision, precision @ y.sum(axis=0))
    assert list(found.values()) == pytest.approx(expected)


def by_group(data, **keys):
    model = "a ~ normal(0, 1) \n y ~ normal(a[g], 1)"
    return means({"bayes": {"parameters": ["a[2]"], "data": data, "model": model, **keys}})


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pd.Categorical])
def test_groups_are_numbered_as_they_first_appear(column):
    data = {"g": column(["west", "east", "west"]), "y": np.array([1.0, 4, 2])}
    for given in (data, pd.DataFrame(data), pd.DataFrame(data).to_records()):
        assert by_group(given) == pytest.approx({"a[1]": 1, "a[2]": 2})


def test_a_frame_may_hold_anything_in_the_columns_that_are_not_used():
    frame = pd.DataFrame(
        {
            "Y (mm)": [1.0, 2, 5],
            "remark": [None, "wet", 3],
            "spare": [np.nan, np.inf, 0],
            "day": pd.to_datetime(["2020-01-01", None, "2020-01-03"]),
            7: [1j, 2j, 3j],
        }
    )
    assert means(normal_mean(frame))["mu"] == pytest.approx(2)
    assert means(normal_mean(frame, missing="drop"))["mu"] == pytest.approx(2)


@pytest.mark.parametrize(
    "data",
    [
        {"y": [1, None, 5]},
        {"y": np.array([1, np.nan, 5])},
        {"y": np.ma.array([1, 100, 5], mask=[0, 1, 0])},
        {"y": pd.Series([1, None, 5], dtype="Int64")},
        pd.DataFrame({"y": [1, None, 5]}),
    ],
)
def test_a_missing_value_is_refused_unless_its_row_is_to_be_dropped(data):
    with pytest.raises(ritzkit.InputError, match=r'^bayes\.data.*"y".*missing = "drop"'):
        solve(normal_mean(data))
    assert means(normal_mean(data, missing="drop"))["mu"] == pytest.approx(2)


def test_a_group_whose_rows_are_all_dropped_is_gone():
    frame = pd.DataFrame({"g": ["north", "west", None, "east"], "y": [None, 2, 9, 4]})
    assert by_group(frame, missing="drop") == pytest.approx({"a[1]": 1, "a[2]": 2})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"y": np.zeros((2, 2, 2))}, r"^bayes\.data\.y: .*shape \(2, 2, 2\)"),
        ({"y": np.array([1j, 2])}, r"^bayes\.data\.y: .*complex"),
        ({"y": np.array([])}, r"^bayes\.data\.y: .*at least one number"),
        ({"y": np.array([3, 1], dtype="m8[ns]")}, r"^bayes\.data\.y: .*timedelta"),
        (pd.DataFrame({"y": []}), r"^bayes\.data: .*at least one row"),
        (pd.DataFrame({"y": [1, 2, np.inf]}), r"^bayes\.data, row 3: .*infinite"),
        (pd.DataFrame([[1, 2]], columns=["y", "y"]), r"^bayes\.data: .*headers that differ"),
        (pd.DataFrame({"y": [1, "two"]}), r'^bayes\.data, row 2: "y".*"two"'),
        (pd.DataFrame({"y": ["1.5", "2", "3 kg"]}), r'^bayes\.data, row 3: "y".*"3 kg"'),
        ({"y": pd.Series([1.5, "oops", 2])}, r'"y" holds numbers, but "oops"'),
    ],
)
def test_wrong_data_are_named(data, message):
    with pytest.raises(ritzkit.InputError, match=message):
        solve(normal_mean(data))


def test_the_categories_1_to_n_are_the_elements_numbers():
    data = {"g": pd.Categorical([2, 1, 2]), "y": np.array([1.0, 4, 2])}
    for given in (data, pd.DataFrame(data)):
        assert by_group(given) == pytest.approx({"a[1]": 2, "a[2]": 1})


def test_the_tables_of_a_sweep_quote_a_group_that_is_a_number(tmp_path):
    data = pd.DataFrame({"g": pd.Categorical([1, 0]), "y": [1.0, 4]})
    model = "a ~ normal(0, s) \n y ~ normal(a[g], 1)"
    bayes = {"parameters": ["a[g]"], "data": data, "model": model}
    solve({"define": {"s": 1}, "sweep": {"s": [1, 2]}, "bayes": bayes}).write(tmp_path)
    table = pd.read_csv(next(tmp_path.glob("tables/*mean-and-variance.csv")))
    assert table.filter(like='mean of a["0"]').iloc[0, 0] == pytest.approx(2)
