"""The dtypes that an aclnn function takes, by chip and parameter."""
