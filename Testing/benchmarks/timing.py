"""Time competitors against each other."""

import time

# The paper's 39, under pyradiomics' names.
PYRADIOMICS_FEATURES = {
    "firstorder": ["Mean", "Skewness", "MeanAbsoluteDeviation", "Variance", "Kurtosis", "StandardDeviation"],
    "glcm": """JointEnergy JointEntropy DifferenceAverage Contrast Id Correlation Idm Autocorrelation ClusterShade
        ClusterProminence MaximumProbability SumSquares SumAverage ClusterTendency SumEntropy DifferenceVariance
        DifferenceEntropy Imc1 Imc2 MCC Idn Idmn""".split(),  # noqa: SIM905
    "glrlm": """ShortRunEmphasis LongRunEmphasis GrayLevelNonUniformity RunLengthNonUniformity RunPercentage
        LowGrayLevelRunEmphasis HighGrayLevelRunEmphasis ShortRunLowGrayLevelEmphasis ShortRunHighGrayLevelEmphasis
        LongRunLowGrayLevelEmphasis LongRunHighGrayLevelEmphasis""".split(),  # noqa: SIM905
}


def best_seconds(*competitors, repeats=3, clock=time.perf_counter):
    """Each function's best time. They take turns, so that a busy moment does not favour one of them."""
    best = [float("inf")] * len(competitors)
    for _ in range(repeats):
        for index, competitor in enumerate(competitors):
            start = clock()
            competitor()
            best[index] = min(best[index], clock() - start)
    return best


def report(work, ours, peer, theirs):
    print(f"{work:58} {ours:8.3f} s   {peer:22} {theirs:8.3f} s   {theirs / ours:7.2f}x", flush=True)
