"""The contract tests for plugins. They run offline in seconds, on the starter corpus.

def test_my_plugins():
    advcoref.testing.check_adversary("my_file.py:MyAdversary")
    advcoref.testing.check_network("my_file.py:MyNetwork")
    advcoref.testing.check_perturbation("my_file.py:MyPerturbation")
    advcoref.testing.check_resolver("my_file.py:MyResolver:MODEL")
"""

from .adversaries import check_adversary
from .networks import check_network
from .perturbations import check_perturbation
from .resolvers import check_resolver

__all__ = ["check_adversary", "check_network", "check_perturbation", "check_resolver"]
