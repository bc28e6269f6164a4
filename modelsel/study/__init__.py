"""Options in; rows, design and folds out. What a method is, and what it chooses."""

# ruff: noqa: F401
from modelsel.study.building import finished, study_in_memory
from modelsel.study.candidate import LOG_SUFFIX, TWEEDIE_SUFFIX, Candidate, back_transform
from modelsel.study.choice import Choice, Linear, estimate_fields, null_model, path_fields
from modelsel.study.curve import Curve, held_out_deviances, mean_deviances, path_errors, pick_option
from modelsel.study.missing import fill_note, idle_indicators, indicated
from modelsel.study.preprocessing import NEEDS_CHANNELS, USUAL, described, treated, treatment_notes, treatment_of
from modelsel.study.procedure import Procedure
from modelsel.study.rare_levels import with_sound_baselines
from modelsel.study.selector import Analysis, Selector
from modelsel.study.study import Study, describe_folds
