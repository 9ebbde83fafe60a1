"""Results as other people lay them out."""

import datetime
import io
import zipfile
from itertools import groupby
from operator import itemgetter

import openpyxl
import pytest

from tests.tournaments.simulated import finish
from tournaments import Placing, Result, read_results
from tournaments.sheets import _rows, read_sheet


def orders(results):
    """Each match as text, such as "a>b=c"."""

    def order(result):
        levels = groupby(sorted((p.place, p.player) for p in result.placings), itemgetter(0))
        return ">".join("=".join(name for _, name in level) for _, level in levels)

    return " ".join(map(order, results))


def table(text):
    return text.replace(" / ", "\n")


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Race,Position,Driver,Team / 1,1,a,x / 1,2,b,x", {}, "a>b"),
        (
            "Round,Table,Name,Rank,Points / 1,1,a,1,0 / 1,1,b,2,9 / 2,1,a,2,0 / 2,1,b,1,9",
            {},
            "a>b b>a",
        ),
        ("raceId,driverId,position / 7,a,2 / 7,b,1", {"best": "high"}, "b>a"),
        ("Loser,Winner / b,a / a,b", {}, "a>b b>a"),
        ("date,winner_id,winner_name,loser_name,draw / 1,9,a,b,no / 1,9,a,b,yes", {}, "a>b a=b"),
        ("left,right,winner / a,b,left / a,b,tie / a,b,b / a,b,2", {}, "a>b a=b b>a b>a"),
        ("model_a,model_b,winner / x,y,model_b / x,y,tie (bothbad) / x,y,A", {}, "y>x x=y x>y"),
        ("Black,White,Result / b,a,1-0 / b,a,½-½ / b,a,0 : 1 / b,a,0.5", {}, "a>b a=b b>a a=b"),
        ("White,Black,Result / a,b,W / a,b,B", {}, "a>b b>a"),
        ("left,right,winner / a,b,L / a,b,R", {}, "a>b b>a"),
        ("HomeTeam,AwayTeam,Result / x,y,H / x,y,D / x,y,A", {}, "x>y x=y y>x"),
        ("Home,Away,Result / a,b,2:3 / a,b,2-2 / a,b,1:0", {"best": "high"}, "b>a a=b a>b"),
        ("Home,Away,Result / a,b,2:3 / a,b,1:0", {"best": "low"}, "a>b b>a"),
        ("home_team,away_team,home_score,away_score / a,b,0,2", {"best": "high"}, "b>a"),
        (
            "Player 1,Score 1,Player 2,Score 2,Player 3,Score 3 / a,5,b,3,, / a,1,b,2,c,1",
            {"best": "low"},
            "b>a a=c>b",
        ),
        ("match,player,score / 1,a,12 / 1,b,40 / 1,c,DNF", {"best": "low"}, "a>b>c"),
        ("match,player,score / 1,a,-2 / 1,b,+1.5 / 1,c,DNF", {"best": "high"}, "b>a>c"),
        ("race;name;time / 1;a;1:02,5 / 1;b;59,875 / 1;c;1:00:00", {"best": "low"}, "b>a>c"),
        ("match;player;score / 1;a;1,234 / 1;b;99.5", {"best": "high"}, "a>b"),
        (
            "Club / date,a,b,c,notes / 1 May,12,40,66,fun / 2 May,9,,3, / Total,21,40,69,",
            {"best": "low"},
            "a>b>c c>a",
        ),
        ("a,b,c,Remarks / \uff11\uff12,1\xa0000,n/a,fun / 5,4,,", {"best": "high"}, "b>a a>b"),
        ("game,bot,score / 1,a,1 / 1,b,2 / Total,,3", {"best": "high"}, "b>a"),
        ("Where,a,b / pub,1,2", {"best": "high", "columns": {"players": "a+b"}}, "b>a"),
        (
            "x,y,who,n / 1,1,a,1 / 1,1,b,2 / 1,2,a,2 / 1,2,b,2",
            {"columns": {"match": "x+y", "player": "Who", "place": "n"}},
            "a>b a=b",
        ),
        ("match,player,n / 1,a,1 / 1,b,2", {"columns": {"place": "n"}, "best": "high"}, "b>a"),
        ("us,them,how / a,b,L", {"columns": {"player": "us+them", "result": "how"}}, "b>a"),
    ],
)
def test_layouts(text, options, expected):
    assert orders(read_results(table(text), **options)) == expected


def test_those_who_did_not_finish_share_last_place():
    text = table("match,player,place / 1,a,1 / 1,b,DNF / 1,c,NC / 1,d,dq / 1,e,DNS")
    (result,) = read_results(text)
    assert [p.outcome for p in result.placings] == ["played", *["forfeit"] * 3, "absent"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("match,player,score / 1,a,1 / 1,b,2", {}, "--best high if .* or --best low"),
        ("date,a,b / 1,12,40", {}, r"--best high if .* \(read as --columns players=a\+b\)"),
        ("home,away,result / a,b,3-1", {}, "line 2: the result '3-1' is two scores; give --best"),
        (
            "Title / Lauf,Wer,Wie / 1,a,x",
            {},
            "line 2: .* among 'Lauf', 'Wer', 'Wie'; give --columns match=HEADER,player=",
        ),
        (
            "game,bot,engine,rank",
            {},
            "the player could be in 'bot' or 'engine'; .* --columns player=bot",
        ),
        (
            "match,player,place",
            {"columns": {"player": "Driver"}},
            "no column 'Driver' among 'match'",
        ),
        ("match,player,place", {"columns": {"rank": "place"}}, "role is one of"),
        ("left,right,winner / a,b,c", {}, "line 2: the result 'c' does not say who won"),
        ("left,right,winner / a,b,0", {}, "line 2: the result '0' does not say who won"),
        ("left,right,result / a,b,L / a,b,R", {}, "line 3: the result 'R' does not say who won"),
        ("x,o,how / a,b,O", {"columns": {"player": "x+o", "result": "how"}}, "'O' does not"),
        ("winner,loser / a,a", {}, "line 2: 'a' is in the match twice"),
        ("winner,loser / a,", {}, "line 2: the player is empty"),
        ("a,b / 1,2 / 3,", {"best": "low"}, "line 3: the match has only one player"),
        ("a,b / 1,2 / 3,nan", {"best": "low"}, "line 3: the score 'nan' is not a number"),
        ("a;b / 1.234;99", {"best": "low"}, "line 2: .* thousands or a fraction"),
        ("a;b / 1.5;2 / 1,5;2", {"best": "low"}, "line 3: the scores mix decimal points"),
    ],
)
def test_what_cannot_be_told_is_asked(text, options, message):
    with pytest.raises(ValueError, match=message):
        read_results(table(text), **options)


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def test_a_workbook_is_read_from_the_sheet_that_has_results():
    day = datetime.date(2030, 1, 1)
    results = [["Cup"], [], ["Date", "Player", "Place"], [day, "Zoë", 1.0], [day, 7, "DNF"]]
    sheet = read_sheet(workbook(About=[["Rules"]], Results=results), {}, None)
    assert sheet.results == [Result((Placing("Zoë", 1), Placing("7", 1_000, "forfeit")))]
    assert sheet.notes[-1] == "only the sheet 'Results' is rated, and not 'About'"
    assert read_sheet(workbook(S=[["a", "b"], [1.5, 2]]), {}, "low").results == [finish("a", "b")]
    with pytest.raises(ValueError, match="sheet 'S', line 2: the player is empty"):
        read_sheet(workbook(S=[["winner", "loser"], ["a"]]), {}, None)


def test_a_damaged_or_huge_workbook_is_refused(monkeypatch):
    sound, other = workbook(S=[["winner", "loser"], ["a", "b"]]), io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("content.xml", "<x/>")
    for data in sound[:300], other.getvalue():
        with pytest.raises(ValueError, match=r"not readable as an \.xlsx workbook"):
            read_sheet(data, {}, None)
    for limit, message in ("MAX_CELLS", "3 cells"), ("MAX_CHARACTERS", "unpacks to more than 3"):
        monkeypatch.setattr(_rows, limit, 3)
        with pytest.raises(ValueError, match=message):
            read_sheet(sound, {}, None)
