def test_a_clause_has_its_definition_example_and_code(cli):
    status, out, err = cli("explain", "2.05")
    assert (status, err) == (0, "")
    assert out.startswith("Gordon and Olshen (1978), (2.05): Subside\n\nA basic box")
    assert "\n    {'i': True, 'ii': True, 'iii': False}\n" in out
    assert (
        "Implemented by partition_ref.gordon_olshen.boxes.subside.subside_conditions:\n\n    def "
        in out
    )
    assert out.endswith("In a copy of its repository, read\nproofs_notes/01-boxes.md\n")
    assert cli("explain", "subside").out == out


def test_johns_clauses_and_terms_of_two_words(cli):
    out = cli("explain", "john:4.6").out
    assert "\n    0.170958\n" in out
    assert cli("explain", "john", "4.6").out == cli("explain", "concavity", "bound").out == out


def test_a_clause_with_nothing_to_compute_says_so(cli):
    out = cli("explain", "2.21").out
    assert "There is nothing here to compute." in out
    assert "Example" not in out


def test_no_argument_gives_the_list(cli):
    status, out, _ = cli("explain")
    assert status == 0
    assert out.startswith("Gordon and Olshen (1978)\n  1.01 ")


def test_a_near_miss_is_bad_input(cli):
    status, out, err = cli("explain", "subsied")
    assert (status, out) == (2, "")
    assert "Did you mean 'subside'?" in err
