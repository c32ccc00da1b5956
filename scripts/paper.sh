#!/usr/bin/env bash
# Tables 3 and 4 of Subramanian and Roth (2019) in their own setting, for holders of an OntoNotes licence:
#   scripts/paper.sh CONLL_2012 WORD_VECTORS [options that both `train` and `ablate` take]
# $SEEDS (the paper has 1), $STEPS and $OUT override the defaults below. The same command carries on.
set -euo pipefail
(($# >= 2)) || { sed -n '2,4s/^# //p' "$0" >&2 && exit 2; }
shared=(--data "$1" --word-vectors "$2" "${@:3}")
steps=${STEPS:-355000} out=${OUT:-runs/paper}

# Lee et al. 2018, without and with the adversary: by the paper's formula, and by its released code's norm.
# Dev is scored after the last step only, so nothing stops early or picks an earlier step.
advcoref ablate --preset lee2018 --max-steps "$steps" --set "schedule.evaluate_every=$steps" \
  --adversary fgsm-span:norm=global --eps 1 --alpha 0.6 --seeds "${SEEDS:-1}" --out "$out/lee2018" "${shared[@]}"

# Table 4's first row, on that paper's own schedule.
advcoref train --preset lee2017 --resume --out "$out/lee2017" "${shared[@]}"
advcoref evaluate "$out/lee2017" --data gap
