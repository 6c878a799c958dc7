import textwrap

import pypdfium2
import pytest

from base.errors import Invalid
from ingestion.reading import read
from ingestion.reading.pdf import ocr
from tests.support.documents import FIRST, SECOND, line, lines, pdf, picture

needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="the ocr extra is not installed")


def scan(page, rotation=0):
    bitmap = pypdfium2.PdfDocument(pdf(page))[0].render(1.5, rotation, grayscale=True)
    return picture(bitmap.to_numpy().tobytes(), bitmap.width, bitmap.height)


def test_a_clause_runs_on_past_headers_and_page_numbers():
    def page(number, *body):
        return [line("金融监督管理总局规章", 400, 50), *body, line(f"- {number} -", 290, 800)]

    reading = read(
        pdf(
            page(1, line("第一条　保险人收到赔偿请求后应当依照本办法", 92, 700),
                 line("第九条的规定及时作出核定，并且在三十日内通知被", 72, 714)),
            page(2, line("保险人。", 72, 150),
                 line("第二条　本办法自公布之日起施行，旧办法同时", 92, 164),
                 line("废止。", 72, 178)),
        )
    )  # fmt: skip
    assert ["".join(text.split()) for text in reading.paragraphs] == [
        "第一条保险人收到赔偿请求后应当依照本办法第九条的规定及时作出核定，"
        "并且在三十日内通知被保险人。",
        "第二条本办法自公布之日起施行，旧办法同时废止。",
    ]
    assert reading.margins == ["金融监督管理总局规章", "- 1 -"]


@pytest.mark.parametrize("heading", ["Article {}", "附件{}", "Schedule {}", "({}) Reserved."])
def test_headings_that_count_up_with_the_pages_are_not_headers(heading):
    headings = [heading.format(n) for n in range(1, 5)]
    pages = [[line(text, 72, 60), *lines(textwrap.wrap(FIRST, 70))] for text in headings]
    assert read(pdf(*pages)).paragraphs[::2] == headings


def test_a_lone_character_that_no_font_draws_is_kept():
    """A space stands for a Chinese character here, since some machines have Chinese fonts."""
    page = [line("No", 72, 150), line(" ", 84, 150), line("cover applies.", 84.2, 150)]
    assert read(pdf(page)).paragraphs == ["No cover applies."]


def test_dots_that_stress_characters_are_not_text():
    page = [line("１．保险人", 72, 150)]
    for n, character in enumerate("不承担责任"):
        page += [line(character, 122 + 10 * n, 150), line("．", 125 + 10 * n, 153.7)]
    assert read(pdf([*page, line("。", 172, 150)])).paragraphs == ["１．保险人不承担责任。"]


def test_columns_are_read_down_even_if_written_across():
    left, right = lines(textwrap.wrap(FIRST, 36)), lines(textwrap.wrap(SECOND, 36), x=310)
    across = [part for pair in zip(left, right, strict=True) for part in pair]
    title = line("THE INSURANCE CONDUCT RULES", 200, 120, size=14)
    assert read(pdf([*across, title])).paragraphs == ["THE INSURANCE CONDUCT RULES", FIRST, SECOND]


def test_a_table_is_read_across():
    rows = [(f"Class {n}", f"{n}00", f"{n} May 2024") for n in range(1, 7)]
    page = [part for n in range(3) for part in lines([row[n] for row in rows], x=72 + 150 * n)]
    assert read(pdf(page)).paragraphs == [" | ".join(row) for row in rows]


def test_a_footnote_stays_out_of_the_clause_that_it_interrupts():
    start = "The fine for each day of delay is 500"
    first = [line(start, 72, 700), line("1", 72 + 6 * len(start), 696, size=6)]
    first.append(line("1 Repealed in 2019.", 72, 760, size=8))
    reading = read(pdf(first, lines(["and is paid to the Authority."])))
    assert reading.paragraphs == [f"{start}¹ and is paid to the Authority."]
    assert reading.notes == ["1 Repealed in 2019."]


def test_a_hyphen_stays_only_in_a_word_that_has_one():
    page = lines(
        ["A third-party insurer or other third-", "party shall pay the compen-", "sation."]
    )
    assert read(pdf(page)).paragraphs == [
        "A third-party insurer or other third-party shall pay the compensation."
    ]


def test_a_stamp_is_a_margin_and_text_set_sideways_is_body():
    upright = lines(textwrap.wrap(FIRST * 2, 70))
    stamped = read(pdf([*upright, line("COPY", 30, 500, turned=True)]))
    assert stamped.margins == ["COPY"]
    wrapped = enumerate(textwrap.wrap(SECOND, 70))
    sideways = [line(text, 100 + 14 * n, 780, turned=True) for n, text in wrapped]
    assert read(pdf(upright + sideways)).paragraphs[-1] == SECOND


def test_without_ocr_a_scanned_page_is_reported(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    stamped_scan = [picture(), line("Downloaded on 1 May", 72, 830)]
    assert read(pdf(lines(["Cover"]), [], [picture()], stamped_scan)).unread_pages == [3, 4]
    with pytest.raises(Invalid, match=r"inforce\[ocr\]"):
        read(pdf([picture()]))


@needs_ocr
def test_ocr_reads_a_scan_and_reports_a_blank_one():
    text = ["6. This By-law takes effect", "on 1 July 2007."]
    reading = read(pdf([scan(lines(text, size=16))], [picture()]))
    assert reading.paragraphs == [" ".join(text)]
    assert (reading.ocr_pages, reading.unread_pages) == ([1], [2])


@needs_ocr
def test_ocr_turns_a_page_that_was_scanned_upside_down():
    text = ["6. This By-law takes effect", "on 1 July 2007."]
    assert read(pdf([scan(lines(text, size=16), 180)])).paragraphs == [" ".join(text)]


def test_the_title_property_is_read():
    data = pdf(lines(["It applies."]), trailer="/Info 1 0 R")
    titled = data.replace(b"/Type /Catalog", b"/Title (Ferry)")
    assert (read(data).title, read(titled).title) == (None, "Ferry")
