"""Reading a domain as a person does: one rule's whole story, a search, the dimensions."""

from graph.browsing.detail import RuleDetail, rule_detail
from graph.browsing.dimensions import Dimensions, describe_dimensions

__all__ = ["Dimensions", "RuleDetail", "describe_dimensions", "rule_detail"]
