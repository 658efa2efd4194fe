from tools.tuning import tune


def test_finds_a_planted_minimum_without_repeating_itself():
    tried = []

    def loss(point):
        tried.append((point["a"], point["b"]))
        return abs(point["a"] - 3.5) + abs(point["b"] + 1.25) + point["fixed"]

    best, least = tune(loss, {"a": 0, "b": 0, "fixed": 7}, {"a": 1, "b": 0.5})
    assert (best, least) == ({"a": 3.5, "b": -1.25, "fixed": 7}, 7)
    assert len(tried) == len(set(tried))
