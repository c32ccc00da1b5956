from dataclasses import dataclass, replace
from itertools import count

import pytest
import torch

from advcoref import Adversary, BoundedAdversary
from advcoref.adversarial.sets import adversary_names
from advcoref.testing import check_adversary

VARIANTS = ["noise:site=chars,norm=sign", "pgd-span:norm=global,relative=true", "name-swap+vat:iterations=2"]
VARIANTS += ["typos:rate=0.3+concatenate+awp", "worst-of:neopronouns+distractor:one_each=true"]


@pytest.mark.parametrize("spec", [*adversary_names(), *VARIANTS])
def test_every_plugin_keeps_the_contract(spec, request):
    if spec == "robust":  # it needs word lists
        request.getfixturevalue("corpora")
    check_adversary(spec)


def perturbing(function):
    @dataclass(frozen=True)
    class Faulty(BoundedAdversary):
        site = "spans"
        perturb = function

    return Faulty()


def rewriting(function):
    class Faulty(Adversary):
        def rewrite(self, train, *, seed, epoch):
            return function(train)

    return Faulty()


def losing(function):
    class Faulty(Adversary):
        site = "spans"
        adversarial_loss = function

    return Faulty()


CALLS = count(1)
FAULTS = {
    "has a gradient": losing(lambda self, probe: probe.loss().detach()),
    "leave the weights alone": losing(
        lambda self, probe: (next(iter(probe.weights.values())).add_(1), probe.loss())[1]
    ),
    "loss.. must give the same": losing(lambda self, probe: probe.loss() + next(CALLS)),
    "shaped like": perturbing(lambda self, probe: probe.gradient()[1:]),
    "finite tensor": perturbing(lambda self, probe: probe.gradient() / 0),
    "no larger than eps": perturbing(lambda self, probe: 1.01 * self.resize(probe.gradient(), probe)),
    "in place": perturbing(lambda self, probe: self.resize(probe.values.mul_(2), probe)),
    "probe.generator": perturbing(lambda self, probe: self.resize(torch.randn_like(probe.values), probe)),
    "same answer": perturbing(lambda self, probe: self.resize(probe.values + next(CALLS), probe)),
    "a new list": rewriting(lambda train: train.reverse() or train),
    "sequence of Documents": rewriting(iter),
    "in step": rewriting(
        lambda train: [replace(document, sentences=document.sentences[:1]) for document in train]
    ),
    "seed and epoch alone": rewriting(lambda train: [replace(train[0], doc_key=str(next(CALLS)))]),
    "some words": rewriting(lambda train: []),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_each_rule_catches_its_fault(rule):
    with pytest.raises(AssertionError, match=rule):
        check_adversary(FAULTS[rule])
