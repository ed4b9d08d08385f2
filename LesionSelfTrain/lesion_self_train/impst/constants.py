"""Every constant of the default method that was fitted to real cases. `Utilities/fit_constants.py` refits them."""

# Zooming
FIRST_SIDE_2D = 320.0  # pixels: the crop that a click starts from
FIRST_SIDE_3D = 96.0  # of the finest voxels
FILL = 0.58  # the share of the crop's width that the lesion should take

# The marked lesion's logit
FIRST_CHANNEL_WEIGHT = 3.0  # users put first the image that shows the lesion best
FIRST_LOOK_WEIGHT = 0.3
CLASSIFIER_WEIGHT = 0.0
DETAIL_WEIGHT = 0.5  # of what the classifier sees only at full resolution
BIAS = 0.0

# The classifier
RIDGE = 0.006
TEXTURE_SCALE = 0.15  # windows straddle the outline, so texture is shrunk more than intensity

# Corrections
CHANGE_LOGIT = 0.0  # how sure the network must be to overturn the previous outline

# Finding all lesions
SEARCH_CLASSIFIER_WEIGHT = 0.3
SEARCH_CORE = 30.0  # the percentile above which a marked lesion shows its own intensity
SEARCH_BIAS = 0.0
SEARCH_DETECTION_LOGIT = 1.0  # what a finding must reach somewhere
