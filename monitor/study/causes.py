"""Why a participant has their standing. Records store these words, so none may change."""

from typing import Literal

Waiting = Literal[
    "booked",  # on the roster, with no data yet
    "not_coded",  # their value cells are blank
    "unfinished",  # more rows may come
    "parts",  # more files are to come
    "file_away",  # their file is missing or cannot be read
    "unlisted",  # not on the roster yet
    "roster_word",  # listed at booking, so an exclusion may still be typed
    "not_ready",  # the roster's `ready` cell does not say so yet
    "sign_off",  # the plan has `review: true`
    "plan_doubted",  # most others cannot be read, so the draft plan is probably wrong
    "next_scan",  # a decision freed them, and only a scan can give them their place
]
Doubt = Literal[
    "unreadable",  # their rows cannot be read with certainty
    "label",  # they have a word that the plan does not name
    "too_short",
    "too_long",
    "clash",  # their id is in more files than the plan expects
    "same_content",  # as another participant's file
    "erased_content",  # as an erased participant's file
    "id_corrected",  # these rows count already under an id that has lost them
    "like_excluded",  # their id is nearly one in data.exclude
    "rows_moved",  # with ids by row
    "rows_lost",  # before they counted
    "never_listed",  # off the roster for a week, or on it with a slip in the id
    "after_deadline",  # first seen after it, while seqmon was not watching
    "roster",  # their line on the roster, their group or their cell is faulty
]
Correction = Literal[
    "changed",  # their file gives other scores than those that count
    "read_differently",  # by this version of seqmon
    "rows_gone",  # from a file that is still there
    "file_unreadable",  # the file that they count from
    "refused",  # a person chose to keep the earlier scores
]
Exclusion = Literal[
    "by_person",
    "by_roster",
    "by_plan",  # data.exclude
    "requirement",  # the reason is the name of the rule in data.require
    "too_few_trials",
    "set_aside",
    "no_rows",
    "other_experiment",  # data.keep leaves out every row of theirs
    "erased",
]
Cause = Waiting | Doubt | Correction | Exclusion
