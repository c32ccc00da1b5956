"""The F1 scores in Isabelle Tellier's slides, "Machine Learning for Coreference Resolution" (2015).

They are for gold mentions on another split of ANCOR. Their tree is C4.5, and they don't say which CEAF.
"""

_METRICS = ("muc", "bcubed", "ceaf", "blanc")
_TABLE = {
    ("bayes", "small", "all"): (52.95, 51.81, 42.41, 51.68),
    ("svm", "small", "all"): (58.60, 84.20, 78.02, 66.93),
    ("tree", "small", "all"): (59.92, 78.39, 71.36, 65.14),
    ("svm", "medium", "all"): (59.48, 82.83, 76.83, 66.46),
    ("tree", "medium", "all"): (64.59, 77.60, 70.92, 66.90),
    ("svm", "big", "all"): (59.23, 82.50, 76.30, 66.13),
    ("tree", "big", "all"): (63.33, 77.90, 71.34, 67.32),
    ("bayes", "small", "relational"): (47.51, 34.32, 29.91, 47.40),
    ("svm", "small", "relational"): (39.71, 76.25, 63.57, 61.43),
    ("tree", "small", "relational"): (50.69, 78.41, 69.61, 65.61),
    ("svm", "medium", "relational"): (38.42, 75.55, 62.76, 60.71),
    ("tree", "medium", "relational"): (48.21, 32.18, 27.83, 23.06),
    ("svm", "big", "relational"): (39.03, 75.87, 62.22, 60.10),
    ("tree", "big", "relational"): (48.22, 32.31, 27.86, 24.55),
    ("bayes", "small", "not-oral"): (52.46, 55.16, 44.83, 54.60),
    ("svm", "small", "not-oral"): (58.83, 83.95, 77.74, 66.44),
    ("tree", "small", "not-oral"): (59.29, 79.38, 72.39, 65.47),
    ("svm", "medium", "not-oral"): (59.09, 82.63, 76.57, 66.19),
    ("tree", "medium", "not-oral"): (61.31, 77.95, 71.28, 76.00),
    ("svm", "big", "not-oral"): (59.64, 82.35, 76.03, 65.69),
    ("tree", "big", "not-oral"): (63.37, 78.62, 72.04, 67.00),
}
# By learner, training set and feature set.
SLIDES = {cell: dict(zip(_METRICS, figures, strict=True)) for cell, figures in _TABLE.items()}
HEADLINE = SLIDES["svm", "small", "all"]
