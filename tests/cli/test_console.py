import sys
from itertools import count

from dreamlabel.cli import console


def test_markup_is_literal_and_control_characters_are_spelt_out(run, refused, write):
    write("in.csv", "text,label\none,[bold]x[/red]\ntwo,:smile:\u202e\n")
    run("init", "p\x1b[2J", "in.csv", "--task", "classify", "--encoder", "offline")
    status = run("status", "p\x1b[2J")
    assert "[bold]x[/red]" in status.out and ":smile:\\u202e" in status.out
    assert "p\\x1b[2J" in status.err and "\x1b" not in status.err
    assert "q\\x9b\\r\\udcff" in refused("status", "q\x9b\r\udcff")


def test_columns_line_up_beside_wide_letters(capsys):
    console.say_table([("日本", "1"), ("abc", "20")])
    assert capsys.readouterr().out == "日本   1\nabc   20\n"


def test_a_log_gets_an_occasional_plain_line(capsys, monkeypatch):
    seconds = count()
    with monkeypatch.context() as patch:
        patch.setattr(console.time, "monotonic", lambda: next(seconds))
        with console.progress_bar() as progress:
            for done in range(1, 26):
                progress("Encoding", done, 25)
    assert capsys.readouterr() == ("", "Encoding: 10 of 25\nEncoding: 20 of 25\n")


def test_a_terminal_gets_a_bar_that_leaves_results_alone(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with console.progress_bar() as progress:
        progress("Reading", 500, None)
        progress("[/oops]", 3, 4)
        console.say("result")
    out, err = capsys.readouterr()
    assert out == "result\n"
    assert "Reading" in err and "[/oops]" in err and "3 of 4" in err


def test_rows_shown_on_a_terminal_cannot_drive_it(run, init, monkeypatch):
    init([{"id": "1", "text": "red \x1b[31m"}])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\n1,red \\x1b[31m,," in run("export", "p", "--all", "--format", "csv").out
