from rsttools.decoding.calibration import fit_curve


def test_a_curve_keeps_the_order_of_probabilities_whatever_the_outcomes():
    assert fit_curve([(0.9, True), (0.2, False)] * 20)[0] > 1
    slope, shift = fit_curve([(0.9, False), (0.2, True), (0.5, False)] * 20)
    assert 0 < slope < 0.1 and -0.9 < shift < -0.5
