import textwrap

import pytest

from ingestion.reading import read

LAW = [
    "机动车保险管理办法",
    "第一条 为了保障机动车道路交通事故受害人依法得到赔偿，促进道路交通安全，制定本办法。",
    "第二条 本办法自2024年3月1日起施行，镕炼企业参照执行。",
]
ORDER = [
    "(1) The Secretary of State makes this Order in exercise of the powers conferred by Section 4 "
    "of the Road Traffic Act 1988, having consulted the Council and the Treasury under Article 12 "
    "of the Insurance Regulations 2019.",
    "(2) This Order comes into force on 3rd November 2023 and extends to England and Wales, but "
    "applies in relation to England only, save as the Schedule to this Order otherwise provides.",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_endings_read_alike(encoding, newline):
    assert read(newline.join(LAW).encode(encoding)).paragraphs == LAW


@pytest.mark.parametrize("width", [50, 64, 72, 80])
def test_wrapped_english_is_joined(width):
    text = "\n".join(textwrap.fill(clause, width) for clause in ORDER)
    assert read(text.encode()).paragraphs == ORDER


def test_wrapped_chinese_is_joined_with_no_space():
    articles = [
        f"第{n}条 " + "保险人应当依照本办法第九条的规定及时赔偿，" * 4 + "不得拖延。"
        for n in "一二三"
    ]
    text = "\n".join(article[at : at + 30] for article in articles for at in range(0, 120, 30))
    assert read(text.encode()).paragraphs == articles


def test_a_list_of_titles_of_like_length_is_not_joined():
    titles = [f"{n}.关于规范机动车辆保险市场秩序有关问题的通知（保监发{n}号）" for n in range(1, 9)]
    assert read("\n".join(titles).encode()).paragraphs == titles


def test_markdown_loses_its_markup_and_keeps_its_numbers():
    source = """\
        ---
        date: 2024-03-01
        ---
        # The **Fleet** Rules
        <!-- converted -->
        7. See [the Act](https://example.org/act) &amp; *its* rules.

                (a) An indented clause is not code.
        - (b) 保费=保额*费率*天数，金额<5000元。

        | Class | Limit |
        |---|---|
        | A | 10 | extra |
        """
    reading = read(textwrap.dedent(source).encode())
    assert (reading.title, reading.margins) == ("The Fleet Rules", ["date: 2024-03-01"])
    assert reading.paragraphs == [
        "The Fleet Rules",
        "7. See the Act & its rules.",
        "(a) An indented clause is not code.",
        "(b) 保费=保额*费率*天数，金额<5000元。",
        "Class | Limit",
        "A | 10 | extra",
    ]
