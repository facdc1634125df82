import json


def test_label_says_what_changed_and_undoes_one_file_at_a_time(command, run, answer, rows, wanted):
    states = [set(rows())]
    for dish in "chowder", "soup":
        done = answer([url for url in sorted(wanted) if url.endswith(dish)][:3], "--json")
        states.append(set(rows()))
        assert set(json.loads(done.stdout)["added_urls"]) == states[-1] - states[-2]
    assert states[1] != states[0]
    command("label", run, "--undo")
    assert set(rows()) == states[1]
    assert "  - http://" in command("label", run, "--undo").stdout
    assert set(rows()) == states[0]
    assert command("label", run, "--undo").returncode == 2
