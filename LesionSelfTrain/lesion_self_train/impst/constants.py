"""Every constant of the default method that was fitted to real cases. `Utilities/fit_constants.py` refits them."""

# Zooming
FIRST_SIDE_2D = 480.0  # pixels: the widest crop that a click starts from
FIRST_SIDE_3D = 108.0  # of the finest voxels
FILL = 0.58  # the share of the crop's width that the lesion should take
NARROW_PREFERENCE = 0.15  # in stability, for each factor of e in a crop's width
ZOOM_LOGIT = -1.0  # the crop must hold whatever the network finds this likely

# A marked lesion
FIRST_CHANNEL_WEIGHT = 5.0  # users put first the image that shows the lesion best
RIDGE = 0.002
CLASSIFIER_WEIGHT = 0.4
BIAS = -0.3
CHANGE_SLOPE = 4.0  # the logit that overturns an outline grows by this over a lesion's width from the stroke

# Finding all lesions
SURROUND_WEIGHT = 2.0
SEARCH_BIAS = 0.3
PEAK_WEIGHT = 12.0
PEAK_LEVEL = 0.7  # of the marked lesions' contrast
NEARBY_WEIGHT = 4.0
