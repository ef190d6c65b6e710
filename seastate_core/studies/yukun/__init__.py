"""The study of "Sea State Parameter Prediction Based on Residual Cross-Attention"."""
