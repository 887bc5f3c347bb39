"""Operations on boxes, measures and quantile cuts."""

from partition_ref.boxes.partition import Partition
from partition_ref.criteria.costs import VOTES
from partition_ref.cuts.cases import quantile_cut_cases
from partition_ref.cuts.norm import norm as norm_of
from partition_ref.files.box_json import basic_box_from, box_from, measure_from, partition_from
from partition_ref.files.json_text import choice_member, member
from partition_ref.measures.normal import Normal
from partition_ref.oracle.operations.answer import Answer, Input
from partition_ref.oracle.operations.samples import costs_from
from partition_ref.risks.risk import risk_of_votes


def membership(given: Input) -> Answer:
    return Answer([given["point"] in box_from(given["box"])])


def subside(given: Input) -> Answer:
    return Answer([basic_box_from(given["candidate"]).is_subside_of(basic_box_from(given["base"]))])


def box(given: Input) -> Answer:
    box_from(given["box"])
    return Answer([True])


def partition(given: Input) -> Answer:
    partition_from(given)
    return Answer([True])


def mass(given: Input) -> Answer:
    return Answer([measure_from(given["measure"])(box_from(given["box"]))])


def normal_mass(given: Input) -> Answer:
    return Answer([Normal(given["means"], given["variances"])(box_from(given["box"]))])


def cut_cases(given: Input) -> Answer:
    boxes = (box_from(given[key]) for key in ("parent", "first", "second"))
    measure = measure_from(given["measure"])
    return Answer([quantile_cut_cases(*boxes, axis=given["axis"], p=given["p"], measure=measure)])


def norm(given: Input) -> Answer:
    boxes = partition_from(given)
    return Answer([norm_of(boxes, given["axis"], measure_from(given["measure"]))])


def risk(given: Input) -> Answer:
    leaves = member(given, "leaves", list)
    boxes = Partition(box_from(member(leaf, "box", dict)) for leaf in leaves)
    votes = zip(boxes, (choice_member(leaf, "says", VOTES) for leaf in leaves), strict=True)
    F, G = measure_from(given["f"]), measure_from(given["g"])
    return Answer([risk_of_votes(votes, F, G, costs_from(given))])
