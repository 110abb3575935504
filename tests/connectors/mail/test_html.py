import pytest

from csassist.connectors.mail.html import MAX_NESTING, safe_html
from csassist.connectors.mail.html_text import html_to_text


@pytest.mark.parametrize(
    "html",
    [
        "<script>outside()</script>",
        '<p onclick="outside()">',
        '<a href="javascript:outside()">',
        '<a href="/outside">',
        '<a href="data:text/html,outside">',
        '<form action="https://outside.example"><input name="outside"></form>',
        '<iframe src="https://outside.example"></iframe>',
        '<img src="https://outside.example/1.gif" srcset="https://outside.example/2.gif 2x">',
        '<img src="//outside.example/1.gif"><img src="/outside">',
        '<img src="data:image/svg+xml,outside">',
        '<table background="https://outside.example/1.gif"></table>',
        '<p style="background: url(https://outside.example)">',
        '<p style="background: u\\72l(//outside.example)">',
        "<p style=\"background: image-set('//outside.example' 1x)\">",
        '<style>@import "https://outside.example";</style><link rel="stylesheet" href="https://outside.example">',
        '<meta http-equiv="refresh" content="0;https://outside.example"><base href="https://outside.example">',
        '<svg><image href="https://outside.example"/></svg>',
    ],
)
def test_nothing_runs_submits_or_fetches(html):
    cleaned = safe_html(f"Hello{html}", {})

    assert cleaned.startswith("Hello")
    assert "outside" not in cleaned


def test_harmless_styles_are_kept():
    cleaned = safe_html('<p style="position: fixed; color: rgb(1, 2, 3); background: #fff">a</p>', {})

    assert cleaned == '<p style="color: rgb(1, 2, 3);background: #fff">a</p>'


def test_inline_images_get_their_urls():
    cleaned = safe_html('<img src="cid:logo%40x"><img src="cid:unknown">', {"logo@x": "/files/7"})

    assert cleaned == '<img src="/files/7"><img>'


def test_remote_images_show_when_asked_for():
    html = '<img src="https://example.com/a.png">'

    assert safe_html(html, {}, remote_images=True) == html


def test_links_open_in_a_new_tab():
    cleaned = safe_html('<a href="https://example.com" target="_top">a</a>', {})

    assert cleaned == '<a href="https://example.com" target="_blank" rel="noopener noreferrer">a</a>'


def test_an_unescaped_address_stays_visible():
    assert safe_html("Ann <ann@example.com>", {}) == "Ann &lt;ann@example.com&gt;"


def test_html_nested_too_deep_is_shown_as_text():
    cleaned = safe_html("<div>" * 2 * MAX_NESTING + "&lt;script&gt;", {})

    assert cleaned == '<div style="white-space:pre-wrap">&lt;script&gt;</div>'


def test_html_with_a_great_many_escapes_is_shown_as_text():
    assert safe_html("<p>" + "°" * 200_000, {}).startswith("<div")


def test_a_long_table_with_unclosed_cells_is_not_too_deep():
    assert safe_html("<table>" + "<tr><td>a<td>b" * MAX_NESTING + "</table>", {}).startswith("<table>")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<title>T</title><style>p {}</style><!-- c --><p>a &amp;\n b</p><p>c<br>d</p>", "a & b\n\nc\nd"),
        ("<table><tr><td>Name</td><td>Ann</td></tr><tr><td>Card</td><td>Blue</td></tr></table>", "Name Ann\nCard Blue"),
        ("a<blockquote>b<blockquote>c</blockquote></blockquote>d", "a\n> b\n> > c\nd"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ('<img alt="a < b > c">1 < 2 <and so on', "1 < 2 <and so on"),
        ("a&#" + "1" * 5000 + " b", "a b"),
    ],
    ids=["blocks", "table", "quotes", "preformatted", "stray brackets", "huge reference"],
)
def test_html_becomes_the_text_that_it_shows(html, text):
    assert html_to_text(html) == text
