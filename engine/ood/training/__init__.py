"""The methods that train. Each gives a model file, which is then evaluated like any other.

Recipe -> Material (the images) -> networks/training (the only torch) -> Trained -> Trial
"""
