"""The U-Net that gives IMPST its second opinion. It runs in NumPy; only `training` needs PyTorch."""
