from datetime import UTC, datetime

import pytest

from csassist.connectors.mail.mime import MAX_DEPTH, MAX_HEADER_BYTES, MAX_PARTS
from csassist.connectors.mail.parse import MAX_MESSAGE_BYTES, MAX_PARENTS, Address, Unreadable, read_mail
from tests.connectors.mail.samples import mail, multipart, part


def test_a_plain_mail_gives_its_fields():
    found = read_mail(
        mail(
            Message_ID="<1@example.com>",
            Date="Mon, 3 Jun 2024 12:00:00 +0200",
            Cc="Team: bo@example.com, Cy <cy@example.com>;, BO@example.com",
            Reply_To="home@example.net",
            Delivered_To="Cards@example.org",
            X_Original_To="help@example.org",
        )
    )

    assert (found.message_id, found.subject, found.kind) == ("1@example.com", "My card", "human")
    assert found.sender == Address("Ann Lee", "ann@example.com")
    assert found.cc == (Address("", "bo@example.com"), Address("Cy", "cy@example.com"))
    assert found.reply_to == Address("", "home@example.net")
    assert found.delivered_to == ("cards@example.org", "help@example.org")
    assert found.date == datetime(2024, 6, 3, 10, tzinfo=UTC)
    assert found.text == found.reply == "Where is my card?"
    assert (found.html, found.attachments, found.forwarded) == ("", (), None)


@pytest.mark.parametrize(
    ("written", "name", "email"),
    [
        ('"Lee, Ann" <Ann@Example.com>', "Lee, Ann", "ann@example.com"),
        ("Lee, Ann <ann@example.com>", "Lee, Ann", "ann@example.com"),
        ("ann@example.com (Ann Lee)", "Ann Lee", "ann@example.com"),
        ("=?iso-8859-1?Q?L=E9e,_Ann?= <ann@example.com>", "Lée, Ann", "ann@example.com"),
        ("Åsa <åsa@example.com>", "Åsa", "åsa@example.com"),
        ('"boss@example.org" <ann@example.com>', "boss@example.org", "ann@example.com"),
        ("boss@example.org <ann@example.com>", "", "ann@example.com"),
        ("=?utf-8?q?=3Cboss@example.org=3E?= <ann@example.com>", "<boss@example.org>", "ann@example.com"),
        ("=?utf-8?q?boss@example.org?=", "boss@example.org", ""),
        ("<@relay.example.net:ann@example.com>", "", "ann@example.com"),
        ("Ann <>", "Ann", ""),
        (f"Ann <{'a' * 250}@example.com>", "Ann", ""),
    ],
)
def test_the_sender_is_read_however_it_is_written(written, name, email):
    assert read_mail(mail(From=written)).sender == Address(name, email)


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("=?utf-8?q?caf=C3?=\r\n =?UTF-8?q?=A9?= bill", "café bill"),
        ("=?utf-8?B?Y2Fmw6k?=", "café"),
        ("=?utf-8?q?one=0D=0ABcc:_=00two?=", "one Bcc: two"),
        ("=?no-such-charset?q?hello?=", "hello"),
        ("folded\r\n\tline", "folded line"),
    ],
)
def test_a_subject_is_one_decoded_line(written, subject):
    assert read_mail(mail(Subject=written)).subject == subject


@pytest.mark.parametrize("written", ["", "soon", "31 Feb 2024 10:00 +0000", "31 Dec 9999 23:59 -1200"])
def test_an_impossible_date_is_unknown(written):
    assert read_mail(mail(Date=written)).date is None


@pytest.mark.parametrize(("written", "read"), [("<>", ""), ("<[a@b]>", "[a@b]"), ("a@b", "a@b"), ("<a@\r\n b>", "a@b")])
def test_an_odd_message_id_is_read(written, read):
    assert read_mail(mail(Message_ID=written)).message_id == read


def test_parents_come_nearest_first_and_once():
    assert read_mail(mail(In_Reply_To="<c@x>", References="<a@x> <b@x> <c@x>")).parents == ("c@x", "b@x", "a@x")


def test_a_long_thread_keeps_its_root():
    parents = read_mail(mail(References=" ".join(f"<{number}@x>" for number in range(500)))).parents

    assert (len(parents), parents[0], parents[-1]) == (MAX_PARENTS, "499@x", "0@x")


def test_a_badly_folded_field_does_not_end_the_header():
    found = read_mail(b"X-Note: one\ntwo three\nFrom: ann@example.com\n\nHello")

    assert (found.sender.email, found.text) == ("ann@example.com", "Hello")


def test_a_body_with_no_blank_line_above_it_is_kept():
    assert read_mail(b"From: ann@example.com\nHello there\nOrder: 5\n").text == "Hello there\nOrder: 5"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "5 € för “kort”"),
        ("gb2312", "gb18030", "我的卡"),
        ("ks_c_5601-1987", "cp949", "카드"),
        ("iso-2022-jp", "iso2022_jp", "カード"),
        ("KOI8-R", "koi8_r", "карта"),
        ("utf-16", "utf-16", "kårt"),
        ("us-ascii", "utf-8", "kårt"),
        ("punycode", "utf-8", "kårt"),
    ],
)
def test_text_is_read_in_its_charset(label, codec, text):
    assert read_mail(mail(text.encode(codec), Content_Type=f"text/plain; charset={label}")).text == text


@pytest.mark.parametrize(
    ("encoding", "body"),
    [("base64", "Y2Fm\r\nw6k"), ("BASE64", "Yw==\r\nYWbDqQ=="), ("quoted-printable", "ca=\r\nf=C3=A9")],
)
def test_transfer_encodings_are_undone(encoding, body):
    assert read_mail(mail(body, Content_Transfer_Encoding=encoding)).text == "café"


def test_flowed_lines_are_joined_within_their_quote():
    found = read_mail(mail("> one \r\n> two \r\nthree \r\nfour", Content_Type="text/plain; format=flowed"))

    assert found.text == "> one two \nthree four"


def test_the_plain_alternative_is_the_text_and_the_html_is_kept():
    found = read_mail(multipart("alternative", part("plain"), part("<p>rich</p>", Content_Type="text/html")))

    assert (found.text, found.html, found.attachments) == ("plain", "<p>rich</p>", ())


def test_a_blank_plain_alternative_gives_way_to_the_html():
    assert read_mail(multipart("alternative", part(" "), part("<p>rich</p>", Content_Type="text/html"))).text == "rich"


def test_text_on_both_sides_of_a_file_is_in_the_text_and_the_html():
    pieces = part("<p>before</p>", Content_Type="text/html"), part("x", Content_Type="image/png"), part("<after>")
    found = read_mail(multipart("mixed", *pieces))

    assert found.text == "before\n\n<after>"
    assert "&lt;after&gt;" in found.html


def test_nested_parts_become_attachments_in_order():
    html = part('<img src="cid:logo%40x">', Content_Type="text/html")
    logo = part("iVBO", Content_Type="image/png", Content_ID="<logo@x>", Content_Transfer_Encoding="base64")
    notes = part("line\r\n--cutting\r\n", Content_Disposition="attachment; filename=notes.txt")
    related = multipart("related", html, logo, boundary="cut2", build=part)

    first, second = read_mail(multipart("mixed", related, notes)).attachments

    assert (first.name, first.content, first.content_id, first.inline) == (
        "attachment-1.png",
        b"\x89PN",
        "logo@x",
        True,
    )
    assert (second.name, second.content, second.inline) == ("notes.txt", b"line\r\n--cutting\r\n", False)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ('filename="a; b.pdf"', "a; b.pdf"),
        ("filename=my bill.pdf", "my bill.pdf"),
        ("filename*=iso-8859-1'sv'r%E4kning.pdf", "räkning.pdf"),
        ("filename*0*=utf-8''r%C3; filename*1*=%A4kning; filename*2=\".pdf\"", "räkning.pdf"),
        ('filename="=?utf-8?q?r=C3=A4kning.pdf?="', "räkning.pdf"),
        ('filename="../../bill.pdf"', "bill.pdf"),
        ('filename="C:\\Bills\\bill.pdf"', "bill.pdf"),
        ("filename*=utf-8''a%0D%0A%00b.pdf", "a b.pdf"),
        ('filename=".."', "attachment-1.pdf"),
        (f"filename={'a' * 900}.pdf", "a" * 196 + ".pdf"),
    ],
)
def test_a_file_name_is_decoded_and_harmless(written, name):
    raw = mail("x", Content_Type="application/pdf", Content_Disposition=f"attachment; {written}")

    assert read_mail(raw).attachments[0].name == name


def test_a_multipart_whose_boundary_never_comes_keeps_its_words():
    assert read_mail(mail("Hello", Content_Type="multipart/mixed; boundary=gone")).text == "Hello"


def test_a_cut_off_multipart_keeps_its_last_part():
    assert read_mail(multipart("mixed", part("one"), part("two")).removesuffix(b"--cut--")).text == "one\n\ntwo"


@pytest.mark.parametrize("raw", [b"", b" \r\n", b"Just some words.\n", b"%PDF-1.7\n\x00\xff", b"name: value\n"])
def test_what_is_not_mail_is_unreadable(raw):
    with pytest.raises(Unreadable):
        read_mail(raw)


def test_an_oversized_mail_is_unreadable():
    with pytest.raises(Unreadable, match="limit of 50 MB"):
        read_mail(mail(bytes(MAX_MESSAGE_BYTES)))


def test_an_oversized_header_is_unreadable():
    with pytest.raises(Unreadable, match="headers"):
        read_mail(mail(Subject="a" * MAX_HEADER_BYTES))


def test_too_many_parts_are_unreadable():
    with pytest.raises(Unreadable, match="parts"):
        read_mail(multipart("mixed", *[part("x")] * MAX_PARTS))


def test_too_deep_a_nesting_is_unreadable():
    raw = part("x")
    for depth in range(MAX_DEPTH + 1):
        raw = multipart("mixed", raw, boundary=f"level{depth}")

    with pytest.raises(Unreadable, match="nested"):
        read_mail(raw)


@pytest.mark.parametrize("message_id", [None, "<1@example.com>"])
def test_copies_of_one_mail_share_a_fingerprint(message_id):
    raw = multipart("mixed", part("Hello\r\nFrom here on"), Message_ID=message_id)
    transport = b"From ann@example.com Mon Jun  3 10:00:00 2024\nDelivered-To: cards@example.org\nReceived: by mx\n"
    copy = transport + raw.replace(b"\r\n", b"\n").replace(b"\nFrom here", b"\n>From here") + b"\n\n"

    assert read_mail(copy).fingerprint == read_mail(raw).fingerprint


def test_different_mails_with_one_message_id_differ_in_fingerprint():
    changes = [{}, {"body": "Other"}, {"Subject": "Other"}, {"From": "bo@example.com"}, {"Date": "4 Jun 2024 10:00"}]

    assert len({read_mail(mail(Message_ID="<1@x>", **change)).fingerprint for change in changes}) == len(changes)
