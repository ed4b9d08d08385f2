"""The paper's 39 texture features, in the order of its appendix."""

STATISTICS = ("mean", "skewness", "absolute_deviation", "variance", "kurtosis", "standard_deviation")
COOCCURRENCE = (
    "energy",
    "entropy",
    "dissimilarity",
    "contrast",
    "inverse_difference",
    "correlation",
    "homogeneity",
    "autocorrelation",
    "cluster_shade",
    "cluster_prominence",
    "maximum_probability",
    "sum_of_squares",
    "sum_average",
    "sum_variance",
    "sum_entropy",
    "difference_variance",
    "difference_entropy",
    "information_correlation_1",
    "information_correlation_2",
    "maximal_correlation_coefficient",
    "inverse_difference_normalized",
    "inverse_difference_moment_normalized",
)
RUN_LENGTH = (
    "short_run_emphasis",
    "long_run_emphasis",
    "gray_level_nonuniformity",
    "run_length_nonuniformity",
    "run_percentage",
    "low_gray_level_run_emphasis",
    "high_gray_level_run_emphasis",
    "short_run_low_gray_level_emphasis",
    "short_run_high_gray_level_emphasis",
    "long_run_low_gray_level_emphasis",
    "long_run_high_gray_level_emphasis",
)
TEXTURE_FEATURES = STATISTICS + COOCCURRENCE + RUN_LENGTH
