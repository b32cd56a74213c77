"""Words and rules as scikit-learn transformers, and models as a classifier and a regressor."""

try:
    from hedgerow.sklearn.discretizer import FuzzyDiscretizer
    from hedgerow.sklearn.predictors import FuzzyRuleClassifier, FuzzyRuleRegressor
    from hedgerow.sklearn.rule_features import RuleFeatures
except ModuleNotFoundError as error:
    if error.name == "sklearn":
        error.add_note("hedgerow.sklearn needs scikit-learn: pip install scikit-learn")
    raise

__all__ = ["FuzzyDiscretizer", "FuzzyRuleClassifier", "FuzzyRuleRegressor", "RuleFeatures"]
