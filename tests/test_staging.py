from pathlib import Path

import pytest
from samples import put

from florula import FlorulaError
from florula.staging import staged


def write(output, text, **options):
    with staged(output, **options) as stage:
        stage.draft.write_text(text)


def test_an_output_is_replaced_only_with_force_and_leaves_nothing_else(tmp_path):
    write(tmp_path / "a.csv", "old")
    with pytest.raises(FlorulaError, match="--force"):
        write(tmp_path / "a.csv", "new")
    write(tmp_path / "a.csv", "new", force=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.csv": "new"}


def test_a_failed_run_keeps_the_old_output(tmp_path):
    output = put(tmp_path / "a.csv", "old")
    with pytest.raises(KeyboardInterrupt), staged(output, force=True) as stage:
        stage.draft.write_text("half")
        raise KeyboardInterrupt
    assert output.read_text() == "old"


def test_force_never_replaces_an_input_or_a_folder_of_photos(tmp_path):
    table, photo = put(tmp_path / "a.csv", "old"), put(tmp_path / "photos" / "x.jpg")
    with pytest.raises(FlorulaError, match="one of the inputs"):
        write(table, "new", force=True, inputs=[table])
    with pytest.raises(FlorulaError, match="will not replace"):
        write(photo.parent, "new", force=True, is_folder=True)


def test_force_spares_a_file_that_the_user_put_in_a_model(tmp_path, model):
    model.save(tmp_path / "m")
    put(tmp_path / "m" / "my notes.txt")
    with pytest.raises(FlorulaError, match="my notes"):
        model.save(tmp_path / "m", force=True)


def test_someone_elses_partial_folder_is_left_alone(tmp_path):
    theirs = put(tmp_path / "a.csv.partial" / "draft.csv", "theirs")
    with pytest.raises(FlorulaError, match="in the way"):
        write(tmp_path / "a.csv", "new")
    assert theirs.read_text() == "theirs"


def test_an_output_locked_by_excel_keeps_the_finished_result(tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError

    output = put(tmp_path / "a.csv", "old")
    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(FlorulaError, match="Excel"):
        write(output, "new", force=True)
    assert (output.read_text(), (tmp_path / "a.csv.partial" / "draft.csv").read_text()) == ("old", "new")


def test_two_commands_cannot_write_one_output(tmp_path):
    with staged(tmp_path / "a.csv") as stage:
        stage.draft.write_text("first")
        with pytest.raises(FlorulaError, match="Another"):
            write(tmp_path / "a.csv", "second")
    assert (tmp_path / "a.csv").read_text() == "first"
