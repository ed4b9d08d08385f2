"""The names and permanent codes that the Image Biomarker Standardisation Initiative gives the features."""

from typing import NamedTuple


class Feature(NamedTuple):
    family: str
    code: str = ""  # empty if IBSI does not define it
    name: str = ""  # if it is not the key's
    length_power: int = 0  # of a shape feature's unit

    def title(self, key: str) -> str:
        return "_".join(filter(None, (self.family, self.name or key, self.code)))


FEATURES = {
    "volume_mesh": Feature("morph", "RNU0", length_power=3),
    "volume_voxel_counting": Feature("morph", "YEKZ", length_power=3),
    "surface_area_mesh": Feature("morph", "C0JK", length_power=2),
    "surface_to_volume_ratio": Feature("morph", "2PR5", length_power=-1),
    "compactness_1": Feature("morph", "SKGS"),
    "compactness_2": Feature("morph", "BQWJ"),
    "spherical_disproportion": Feature("morph", "KRCK"),
    "sphericity": Feature("morph", "QCFX"),
    "asphericity": Feature("morph", "25C7"),
    "centre_of_mass_shift": Feature("morph", "KLMA", length_power=1),
    "maximum_3d_diameter": Feature("morph", "L0JK", length_power=1),
    "major_axis_length": Feature("morph", "TDIC", length_power=1),
    "minor_axis_length": Feature("morph", "P9VJ", length_power=1),
    "least_axis_length": Feature("morph", "7J51", length_power=1),
    "elongation": Feature("morph", "Q3CK"),
    "flatness": Feature("morph", "N17B"),
    "volume_density_convex_hull": Feature("morph", "R3ER"),
    "area_density_convex_hull": Feature("morph", "7T7F"),
    "area_2d": Feature("morph", length_power=2),
    "perimeter_2d": Feature("morph", length_power=1),
    "circularity_2d": Feature("morph"),
    "maximum_diameter_2d": Feature("morph", length_power=1),
    "major_axis_length_2d": Feature("morph", length_power=1),
    "minor_axis_length_2d": Feature("morph", length_power=1),
    "elongation_2d": Feature("morph"),
    "mean": Feature("stat", "Q4LE", "mean_intensity"),
    "skewness": Feature("stat", "KE2A", "intensity_skewness"),
    "absolute_deviation": Feature("stat", "4FUA", "mean_absolute_deviation"),
    "variance": Feature("stat", "ECT3", "intensity_variance"),
    "kurtosis": Feature("stat", "IPH6", "excess_intensity_kurtosis"),
    "standard_deviation": Feature("stat"),
    "energy": Feature("glcm", "8ZQL", "angular_second_moment"),
    "entropy": Feature("glcm", "TU9B", "joint_entropy"),
    "dissimilarity": Feature("glcm", "8S9J"),
    "contrast": Feature("glcm", "ACUI"),
    "inverse_difference": Feature("glcm", "IB1Z"),
    "correlation": Feature("glcm", "NI2N"),
    "homogeneity": Feature("glcm", "WF0Z", "inverse_difference_moment"),
    "autocorrelation": Feature("glcm", "QWB0"),
    "cluster_shade": Feature("glcm", "7NFM"),
    "cluster_prominence": Feature("glcm", "AE86"),
    "maximum_probability": Feature("glcm", "GYBY", "joint_maximum"),
    "sum_of_squares": Feature("glcm", "UR99", "joint_variance"),
    "sum_average": Feature("glcm", "ZGXS"),
    "sum_variance": Feature("glcm", "OEEB"),
    "sum_entropy": Feature("glcm", "P6QZ"),
    "difference_variance": Feature("glcm", "D3YU"),
    "difference_entropy": Feature("glcm", "NTRS"),
    "information_correlation_1": Feature("glcm", "R8DG"),
    "information_correlation_2": Feature("glcm", "JN9H"),
    "maximal_correlation_coefficient": Feature("glcm"),
    "inverse_difference_normalized": Feature("glcm", "NDRX", "normalised_inverse_difference"),
    "inverse_difference_moment_normalized": Feature("glcm", "1QCO", "normalised_inverse_difference_moment"),
    "short_run_emphasis": Feature("glrlm", "22OV", "short_runs_emphasis"),
    "long_run_emphasis": Feature("glrlm", "W4KF", "long_runs_emphasis"),
    "gray_level_nonuniformity": Feature("glrlm", "R5YN", "grey_level_non_uniformity"),
    "run_length_nonuniformity": Feature("glrlm", "W92Y", "run_length_non_uniformity"),
    "run_percentage": Feature("glrlm", "9ZK5"),
    "low_gray_level_run_emphasis": Feature("glrlm", "V3SW", "low_grey_level_run_emphasis"),
    "high_gray_level_run_emphasis": Feature("glrlm", "G3QZ", "high_grey_level_run_emphasis"),
    "short_run_low_gray_level_emphasis": Feature("glrlm", "HTZT", "short_run_low_grey_level_emphasis"),
    "short_run_high_gray_level_emphasis": Feature("glrlm", "GD3A", "short_run_high_grey_level_emphasis"),
    "long_run_low_gray_level_emphasis": Feature("glrlm", "IVPO", "long_run_low_grey_level_emphasis"),
    "long_run_high_gray_level_emphasis": Feature("glrlm", "3KUM", "long_run_high_grey_level_emphasis"),
}
"""By the keys that the code uses, which for texture are the maps' names."""
