"""Choose the stored cases, and work out their answers.

    python benchmarks/stress_vectors/make.py [OPERATION PATTERN ...]

A stored case is kept as long as its recipe rebuilds it. To publish more, raise EDITION and add
sizes at the end of a line of PLAN, or add lines. The cases of misreadings.py are kept as they are.
"""

import gzip
import json
import signal
import sys
import time
from collections import Counter
from fnmatch import fnmatchcase
from fractions import Fraction
from itertools import chain

import numpy as np
from in_floats import best_in_floats, settles_classification, settles_split

from partition_ref.errors import InputError, WorkLimitError
from partition_ref.exact.real import Real
from partition_ref.oracle.cases import LARGE_BYTES, Case, cases, matching_operations
from partition_ref.oracle.floats import DOUBLE, SINGLE
from partition_ref.oracle.operation import Answer
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.operations.trees import canonical_tree
from partition_ref.oracle.stress import store

EDITION = 4
ATTEMPTS = 40
FIRST_FREE_SEED = 100_000  # No slot of PLAN reaches it.
MOST_TIES = 40
# An answer that takes longer would be slow for a port too. `serve` must pass in good time.
MOST_SECONDS = {"real": 1, "tree": 6, "split": 12}

FIRST_SPLITS = "split_kolmogorov_smirnov split_stoller split_aid split_gini split_squared_error"
NEW_SCORES = "split_entropy split_absolute_error split_poisson"
LATER_CRITERIA = f"{NEW_SCORES} split_friedman_mse"
LATER_SPLITS = f"{LATER_CRITERIA} *_missing *_outputs"
TINY = [*range(2, 11)]
SMALL = [*range(11, 41), 47, 63, 64, 65, 66, 67, 100, 127, 128, 129, 131]
MIDDLE = [200, 255, 256, 257, 258, 300, 511, 513, 700, 1023, 1025, 1027, 1500, 2049]
LONG = [3001, 4097, 10_007]
LONGEST = [100_000]
AXES = [4, 5, 7, 8, 9, 16, 17, 31, 33, 35, 63, 64, 65, 67, 129, 257, 300]
REACHES = [4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 16, 18, 21, 24]
HUGE = [34, 42, 46, 54, 66, 80, 98]

# Patterns of operations, a recipe, and its sizes.
PLAN = [
    ("membership subside box", "lifted_scene", [1] * 60 + AXES * 6 + [513, 1000] * 4),
    ("partition mass cut_cases norm risk", "lifted_scene", [1] * 70 + AXES * 3 + [1000]),
    ("membership box mass", "many_faces", [3, 4, 5, 9, 17, 33, 40] * 4 + [65, 70] * 3 + [130]),
    ("mass cut_cases norm risk", "crowded_scene", SMALL[::3] + MIDDLE + [4097, 10_007] + LONGEST),
    ("partition", "many_boxes", SMALL + MIDDLE * 3 + [3001, 4099] * 3),
    ("norm risk", "many_boxes", SMALL[::3] + MIDDLE[::2] + [1025, 2049, 4099]),
    ("normal_mass", "normal_box", [1] * 60 + [2, 3] * 15 + AXES + [1000]),
    (FIRST_SPLITS, "long_sample", SMALL * 4 + MIDDLE * 3 + LONG + LONGEST),
    (FIRST_SPLITS, "untied_sample", [300, 1100, 5000, 70_000]),
    (FIRST_SPLITS, "wide_sample", AXES * 2 + [513, 1000]),
    (FIRST_SPLITS, "close_scores", [8, 12, 20, 40] * 15 + MIDDLE),
    (FIRST_SPLITS, "close_unweighted", [101, 300, 1000, 3000, 10_000, 30_000]),
    (LATER_SPLITS, "long_sample", TINY * 5 + SMALL * 2 + MIDDLE * 2 + [4097, 10_007]),
    (LATER_CRITERIA, "long_sample", LONGEST),
    ("split_gini_missing split_squared_error_outputs", "long_sample", [66_001]),
    (LATER_SPLITS, "untied_sample", [300, 1100, 5000]),
    (LATER_SPLITS, "wide_sample", AXES),
    (LATER_SPLITS, "close_scores", [8, 12, 20, 40] * 12 + MIDDLE[::2]),
    (NEW_SCORES, "untied_sample", [70_000]),
    ("split_gini* split_entropy*", "many_classes", [9, 17, 33, 65, 129, 257, 300]),
    ("split_gini split_entropy", "many_classes", [9, 17, 33, 65, 129, 257, 300, 1000]),
    ("tree_*", "long_tree", SMALL * 2 + MIDDLE * 2 + LONG + LONGEST),
    ("tree_[124]", "long_tree", SMALL * 3 + MIDDLE),
    ("tree_*", "wide_tree", [*AXES, 1000]),
    ("tree_[124]", "wide_tree", AXES),
    ("tree_*", "bushy_tree", [100, 300, 1100, 4500]),
    ("tree_*", "default_tree", [15, 16, 255, 256, 257, 511, 512, 513, 514, 1000, 6561, 13_122]),
    ("tree_[124] tree_1.0?", "upper_chain", [40, 70, 140, 300, 1100, 2100]),
    ("tree_[124] tree_1.0?", "lower_chain", [20, 40, 70]),
    ("tree_[124] tree_1.03", "lower_chain", [140, 270]),
    ("tree_[124] tree_1.0?", "close_cuts", [101, 300, 1000, 3000, 10_000, 30_000]),
    ("tree_*", "close_decision", [12, 20, 24, 36, 40, 60] * 6),
    (f"{FIRST_SPLITS} split_entropy", "even_classes", LONGEST),
    (f"{FIRST_SPLITS} {NEW_SCORES}", "one_large_class", [85_000]),
    ("split_*", "block_edge", [8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]),
    (FIRST_SPLITS, "block_edge", [1000, 8192, 16_384]),
    ("split_*", "faint_signal", [6, 10, 12, 14, 16, 17, 18] * 2),
    ("split_kolmogorov_smirnov split_aid", "faint_signal", [20, 22, 23, 24, 25] * 3),
    ("split_*", "weights_at_an_end", [6, 12, 20] * 2),
    ("split_stoller", "fine_costs", SMALL[::2]),
    ("risk", "finely_priced_scene", [1] * 12),
    ("tree_*", "closest_decision", [12, 20, 24, 36, 40, 60] * 4),
    ("tree_[12] tree_1.0[35]", "counted_tree", [24]),
    ("tree_4 tree_1.07", "counted_tree", [4, 24]),
    ("tree_[24]", "heavy_point", [5, 9, 17, 33, 65, 130]),
    ("john_error john_h*", "setting", REACHES * 5),
    ("john_concavity_bound john_*rao_bound lda_*error", "setting", REACHES[:9] * 4),
    ("john_simple_bound john_chernoff_bound", "setting", REACHES * 3),
    ("*_classify *_centroid", "many_features", [1, 2, 3, 4, 5, 7, 8, 9] * 6 + [16, 17, 33, 65] * 2),
    ("john_classify", "many_features", [100, 130]),
    ("*_centroid", "many_features", [129, 257, 300, 1000] * 2),
    ("*_classify *_centroid", "many_populations", [5, 9, 17, 33, 65] * 3 + [129, 257, 300, 1000]),
    ("*_classify *_centroid", "many_rows", SMALL[::4] + MIDDLE + [4097, 33_001] + LONGEST),
    ("john_union* john_pairwise*", "many_features", [1, 2, 3, 4, 5, 8, 9] * 3 + [17, 33, 65]),
    ("john_union* john_pairwise*", "many_populations", [5, 9, 17, 33] * 2 + [65, 129, 260]),
    ("chi2_?df [ft]_?df beta_?df chi2_sf [ft]_sf beta_sf marcum_q", "named_law", REACHES * 6),
    ("chi2_??f [ft]_??f beta_??f *_doubly_* f_power", "named_law", REACHES * 3),
    ("form_cdf form_sf form_pdf", "quadratic_form", [1, 2, 3, 4, 6, 9] * 6 + [17, 33, 130, 300]),
    ("form_cdf form_sf form_pdf", "few_degrees", [2, 3] * 6),
    ("john_error john_chernoff_bound", "huge_setting", [20, 26, 30, 33, 36, 39] * 2),
    ("*_classify *_centroid", "far_samples", [1, 2, 3, 5] * 4),
    ("form_ppf form_isf", "quadratic_form", [1, 2, 3, 4, 6, 9] * 3 + [17, 33]),
    ("split_*", "round_counts", [128, 256, 256, 512]),
    ("split_gini_missing split_squared_error_missing split_aid", "round_counts", [65_536]),
    ("split_gini* split_entropy*", "lopsided_classes", [8, 17, 24, 31, 33, 40, 50, 60, 64]),
    ("split_gini split_entropy", "lopsided_classes", [16]),
    ("split_*_error* split_friedman* split_poisson*", "responses_at_an_end", [2, 3, 6, 12] * 2),
    ("split_*", "sloping_weights", [40, 600, 1100]),
    ("split_gini* split_entropy*", "long_labels", [8, 16, 32, 64, 128, 256] * 2),
    ("tree_*", "rounded_shares", [10, 12, 20, 30, 30, 60, 60] * 4 + [90, 120, 300, 600]),
    ("tree_1.05", "close_balance", [10, 20, 30, 50, 100] * 4),
    ("tree_*", "close_vote", [3, 5, 7, 11, 25, 49, 60, 110] * 4 + [300, 1000]),
    ("tree_*", "parted_tree", [600, *LONGEST]),
    ("tree_4 tree_1.07", "close_default", [15, 16, 511, 512] * 2),
    ("tree_4", "close_default", [65_536]),
    ("tree_*", "many_queries", [4100]),
    ("tree_1.03 tree_2", "many_queries", [66_000]),
    ("tree_[24]", "lone_neighbours", [3, 17, 65, 130]),
    ("john_error john_simple* john_chernoff* lda_known_error", "huge_sizes", HUGE * 4),
    ("john_concavity_bound", "huge_sizes", HUGE),
    ("lda_error lda_john_error", "huge_sizes", HUGE[::3]),
    ("*_classify john_union* john_pairwise*", "nearly_singular", [12, 18, 22, 26, 28, 30] * 3),
    ("john_union_bound", "faint_rivals", [36, 40, 44, 47, 48, 50, 53]),
    ("chi2_??f chi2_sf [ft]_??f [ft]_sf beta_??f beta_sf marcum_q", "slow_middle",
     [14, 18, 22, 25]),
    ("chi2_cdf chi2_sf [ft]_cdf [ft]_sf beta_cdf beta_sf", "slow_middle", [20, 24, 26, 29] * 2),
    ("chi2_?df chi2_sf marcum_q", "tiny_shape", [14, 20, 26, 32, 36, 40] * 3),
    ("[ft]_?df beta_?df [ft]_sf beta_sf *_doubly_*", "tiny_shape", [14, 20, 26, 30] * 3),
    ("split_stoller", "rare_class", SMALL[::3]),
    ("tree_*", "rare_class_tree", SMALL[::5]),
    ("form_cdf form_sf form_pdf", "heavy_form", [14, 20, 24, 29] * 2),
    ("form_cdf form_sf form_pdf", "slight_term", [20, 30, 36, 45, 60] * 2),
    ("chi2_?df chi2_sf [ft]_cdf [ft]_sf marcum_q", "named_law", [27, 29] * 2),
    ("tree_1.03", "crowded_leaf", [99_999, 100_000]),
    ("tree_4", "crowded_leaf", [99_999]),
    ("split_*", "slight_class", [20, 24, 25, 26, 27, 28]),
    ("split_*", "fainter_signal", [22, 24, 26, 27]),
    ("tree_[124] tree_1.0[35]", "rounded_balance", [5, 6, 10, 10, 15, 20, 30] * 5),
    ("*_classify *_centroid", "fine_samples", [16, 22, 26, 28, 30] * 2),
    ("john_h* john_concavity_bound john_error", "huge_dimension", [20, 24, 27, 30, 34, 39] * 2),
    ("split_kolmogorov_smirnov split_stoller split_aid split_gini", "parted_classes", LONGEST),
    ("*_log* *_mean *_var *_lower *_upper *_plan_* chi2_zero_*", "as_fresh", [1] * 16),
    ("normal_??f normal_sf gamma_??f gamma_sf *gamma gammainc* betainc*", "as_fresh", [1] * 16),
    ("chi2_log* [ft]_log* beta_log* normal_log* gamma_log*", "underflowing", [6, 7, 8, 10, 14] * 3),
    ("chi2_log* [ft]_log* beta_log*", "named_law", REACHES),
    ("[ft]_?df [ft]_sf beta_?df beta_sf chi2_?df chi2_sf", "huge_law", [54, 62, 70, 98]),
    ("chi2_log* [ft]_log* beta_log*", "huge_law", [54, 62, 70, 98]),
    ("[ft]_??f [ft]_sf [ft]_log*", "infinite_degrees", [3, 8] * 2),
    ("john_population_error", "as_fresh", [10] * 18),
    ("lda_cutoff_error", "as_fresh", [1] * 2 + [6] * 14),
]  # fmt: skip

# These are meant to defeat plain doubles, so a wider type confirms them.
WIDE_RECIPES = {"slight_class", "fainter_signal"}

# The errors that docs/porting.md asks of these operations.
ERRORS = {
    "membership": ("not-a-triple", "dimension-mismatch", "not-finite"),
    "box": {"empty-piece", "not-a-subside", "shared-face"},
    "partition": {"outside-domain", "overlap", "gap"},
    "mass": {"not-a-probability"},
    "john_classify": {"not-symmetric", "not-positive-definite"},
    **{f"tree_{rule}": {"tied-rank"} for rule in ("3", "1.05", "1.07")},
}


class Unfit(Exception):
    """A draft would make a poor case, so the next seed is tried."""


def demand(condition):
    if not condition:
        raise Unfit


def solved(op, given):
    try:
        if op.output == "tree":
            return Answer([canonical_tree(op.name.removeprefix("tree_"), given)])
        return op.answer(given)
    except InputError as error:
        demand(error.code in ERRORS.get(op.name, ()))
        return Answer(error=error.code)


def tells_much(real, seed):
    """Most cases are kept from where every double is 0 or 1."""
    size = abs(real.decimal(20))
    demand(-400 < size.adjusted() < 308)
    return (size.adjusted() > -300 and size and size != 1) or seed % 16 == 0


def depth_of(nodes):
    """Of a tree whose steps each have two daughters; else no more than its depth."""
    waiting, deepest = [0], 0
    for node in nodes:
        deepest = max(deepest, depth := waiting.pop() if waiting else 0)
        waiting += [depth + 1] * 2 * ("planes" in node)
    return deepest


def settled_in(floats, kind, op, given, answer):
    if not floats.holds_all(given):
        return False
    if answer.error:
        return True
    (first, *_) = outputs = list(answer.outputs)
    if op.output == "split":
        return bool(settles_split(op.name, given, outputs, kind))
    if op.output == "classification":
        return settles_classification(outputs, kind) and all(map(floats.has_room, first["scores"]))
    return not isinstance(first, (Real, Fraction)) or floats.has_room(first)


def seconds_for(op, recipe, size):
    """0 if there is no limit. The size of `as_fresh` is its seconds, for the slow integrals."""
    return size if recipe == "as_fresh" else MOST_SECONDS.get(op.output, 0)


def record_of(op, recipe):
    given, flags, _ = store.draft(op.name, *recipe)
    case = Case(op, given)
    if op.output == "split" and case.size > LARGE_BYTES:  # Before the slow exact answer.
        demand(0 < len(best_in_floats(op.name, given, np.float64)[0]) <= MOST_TIES)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds_for(op, *recipe[:2]))
    try:
        answer = solved(op, given)
        demand(op.output != "real" or tells_much(answer.outputs[0], recipe[2]))
        demand(len(answer.outputs) <= MOST_TIES)
        outputs = store.encoded(answer.outputs)
    except WorkLimitError:
        raise Unfit from None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    if is_wide := recipe[0] in WIDE_RECIPES:  # Even that type loses a smaller score.
        demand(answer.outputs != [None] and float(answer.outputs[0]["score"]) > 2**-60)
    doubles = settled_in(DOUBLE, np.longdouble if is_wide else np.float64, op, given, answer)
    is_for_exact_ports = (op.name, recipe[0]) == ("cut_cases", "faint_scene")
    is_for_exact_ports |= recipe[0] in ("rare_scene", "huddled_scene")
    demand(doubles or is_for_exact_ports or (recipe[0] == "close_scores" and recipe[2] % 2))
    nodes = answer.outputs[0]["nodes"] if op.output == "tree" and not answer.error else []
    demand(len(nodes) < 9000 and len(outputs) < 600_000)
    if case.size > LARGE_BYTES and op.output != "legal" and recipe[2] % 700:
        demand(not answer.error and answer.outputs != [None] and len(nodes) != 1)
    flags = {
        **flags,
        "float32": doubles and not is_wide and settled_in(SINGLE, np.float32, op, given, answer),
        "large": case.size > LARGE_BYTES,
        "deep": depth_of(nodes) > 64,
        "tie": len(answer.outputs) > 1,
    }
    held = sorted(flag for flag in flags if flags[flag])
    return store.Record(case.id, EDITION, recipe, held, doubles, case.size, answer.error, outputs)


def records_of(name):
    op, used = OPERATIONS[name], Counter()
    old = {(*r.recipe[:2], r.recipe[2] // 100): r for r in store.records(name)}
    taken, records = {case.id for case in cases([name], edition=2)}, []
    lines = (line for line in PLAN if any(fnmatchcase(name, x) for x in line[0].split()))
    for recipe, size in ((recipe, size) for _, recipe, sizes in lines for size in sizes):
        used[recipe, size] += 1
        slot = used[recipe, size]
        kept = old.get((recipe, size, slot))
        if kept and Case(op, store.draft(name, *kept.recipe).input).id == kept.id:
            records.append(kept)
            taken.add(kept.id)
            continue
        last_start = time.process_time() + (seconds_for(op, recipe, size) or 10) * 5
        for seed in range(100 * slot, 100 * slot + ATTEMPTS):
            if time.process_time() > last_start:
                print(f"{name}: no case of {recipe} at {size} is quick enough", flush=True)
                break
            try:
                record = record_of(op, (recipe, size, seed))
                demand(record.id not in taken)
            except Unfit:
                continue
            records.append(record)
            taken.add(record.id)
            break
    records += [r for r in store.records(name) if r.recipe[2] >= FIRST_FREE_SEED]
    return sorted(records, key=lambda record: record.edition)


def save(name, records):
    store.records(name)[:] = records
    every = chain(*map(store.records, OPERATIONS))
    lines = "".join(f"{json.dumps(record[:-1])}\t{record.outputs}\n" for record in every)
    draft = store.PATH.with_name(f"{name}.new")
    draft.write_bytes(gzip.compress(lines.encode(), 6, mtime=0))
    draft.replace(store.PATH)


if __name__ == "__main__":
    signal.signal(signal.SIGVTALRM, lambda *_: demand(False))
    for name in matching_operations(sys.argv[1:]):
        start = time.process_time()
        save(name, records := records_of(name))
        singles = sum("float32" in record.flags for record in records)
        size, seconds = sum(record.size for record in records), time.process_time() - start
        print(
            f"{name}: {len(records)} cases, {singles} in singles, {size:,} B, {seconds:.0f} s",
            flush=True,
        )
