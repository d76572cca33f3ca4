import pytest
from markdown_it import MarkdownIt

from kbtray.capture.extraction import fragment_to_markdown

CODE = "if a < b:\n\n    go()\n"


def fences(html):
    tokens = MarkdownIt().parse(fragment_to_markdown(html))
    return [(token.info, token.content) for token in tokens if token.type == "fence"]


@pytest.mark.parametrize(
    "html",
    [
        '<pre><code class="language-python">if a &lt; b:\n\n    go()\n</code><button>Copy</button></pre>',
        '<div class="highlight-python"><div><pre><span class="linenos">1</span>if a &lt; b:\n'
        '<span class="linenos">2</span>\n<span class="linenos">3</span>    go()</pre></div></div>',
        '<pre class="python">if a &lt; b:<br><br>&nbsp;&nbsp;&nbsp;&nbsp;go()</pre>',
        '<pre data-lang="python"><code>if a &lt; b:</code><code><br></code><code>    go()</code></pre>',
        '<pre lang="python"><div>if a &lt; b:</div><div></div><div>    go()</div></pre>',
        '<pre><code class="lang-python">if a &lt; b:\n\n    go()</code><ul class="pre-numbering"><li>1<li>2</ul></pre>',
        '<figure class="highlight python"><table><tr><td class="gutter"><pre>1<br>2<br>3</pre></td>'
        '<td class="code"><pre>if a &lt; b:\n\n    go()</pre></td></tr></table></figure>',
        '<div class="syntaxhighlighter python"><table><tr><td class="gutter"><div>1</div><div>2</div></td>'
        '<td class="code"><div><code>if</code> <code>a &lt; b:</code></div><div>&nbsp;</div>'
        "<div><code>    go()</code></div></td></tr></table></div>",
        '<ol><li>Run<blockquote><pre class="python">if a &lt; b:\n\n    go()</pre></blockquote></li></ol>',
        '<div role="tabpanel" hidden><pre class="python">if a &lt; b:\n\n    go()</pre></div>',
        '<table><tr><th>a<th>b<tr><td>c<td><pre class="python">if a &lt; b:\n\n    go()</pre></table>',
        # Hexo, with a <br> after each line
        '<pre class="python"><span class="line">if a &lt; b:</span><br><span class="line"></span><br>'
        '<span class="line">    go()</span><br></pre>',
        '<pre class="python">if a &lt; b:<br>\n<br>\n    go()</pre>',
        '<pre class="python"><div>if a &lt; b:\n</div>\n<div>\n</div>\n<div>    go()\n</div></pre>',
        # Shiki, Docusaurus, Expressive Code and Twoslash
        '<pre lang="python"><code><span class="line">if a &lt; b:</span>\n<span class="line"></span>\n'
        '<span class="line">    go()</span></code></pre>',
        '<pre class="language-python"><code><span class="token-line">if a &lt; b:<br></span><span class="token-line">'
        '<span style="display:inline-block"></span><br></span><span class="token-line">    go()<br></span>'
        "</code></pre>",
        '<pre data-language="python"><code><div class="ec-line"><div class="gutter"><div class="ln">1</div></div>'
        '<div class="code">if a &lt; b:</div></div><div class="ec-line"><div class="code">\n</div></div>'
        '<div class="ec-line"><div class="code">    go()</div></div></code></pre>',
        '<pre><div class="language-id">python</div><div class="code-container"><code><div class="line">if '
        '<span class="twoslash-popup-container"><code>a: int</code></span>a &lt; b:</div><div class="line"></div>'
        '<div class="line">    go()</div></code><a class="playground-link" href="https://a.org">Try</a></div></pre>',
        # Line numbers that no class names
        '<pre class="python"><span style="color:teal">1</span> if a &lt; b:\n<span style="color:teal">2</span> \n'
        '<span style="color:teal">3</span>     go()</pre>',
        '<pre class="python"><div>1</div><div>if a &lt; b:</div><div>2</div><div></div><div>3</div>'
        "<div>    go()</div></pre>",
        '<pre class="python"><span class="x">1\n2\n3</span><code>if a &lt; b:\n\n    go()</code></pre>',
        '<pre class="python"><span style="user-select: none">41</span>if a &lt; b:\n\n'
        '<span style="user-select: none">43</span>    go()</pre>',
        '<div><pre>1\n2\n3</pre><pre class="python">if a &lt; b:\n\n    go()</pre></div>',
        # Rouge, a Gist and highlight.js, in tables
        '<pre><code class="language-python"><table class="rouge-table"><tr><td class="rouge-gutter gl">'
        '<pre class="lineno">1\n2\n3\n</pre></td><td class="rouge-code"><pre>if a &lt; b:\n\n    go()\n</pre></td></tr>'
        "</table></code></pre>",
        '<table data-tagsearch-lang="Python">\n  <tr>\n    <td class="blob-num"></td>\n    <td class="blob-code">'
        'if a &lt; b:</td>\n  </tr>\n  <tr><td class="blob-num"></td><td class="blob-code">\n</td></tr>\n'
        '  <tr><td class="blob-num"></td><td class="blob-code">    go()</td></tr></table>',
        '<table class="python"><tr><td>7</td><td><pre>if a &lt; b:</pre></td></tr><tr><td>8</td><td><pre></pre>'
        "</td></tr>"
        "<tr><td>9</td><td><pre>    go()</pre></td></tr></table>",
        # Labels
        "<pre><span>Python</span><code>if a &lt; b:\n\n    go()</code></pre>",
        '<pre><code><span class="code-lang">python</span>if a &lt; b:\n\n    go()</code></pre>',
        "<div><div><span>Python</span><span>Copy code</span></div><pre>if a &lt; b:\n\n    go()</pre></div>",
        # No <pre>
        '<div class="language-python">if a &lt; b:\n\n    go()</div>',
        '<div class="code python">if a &lt; b:<br>\n<br>\n&nbsp;&nbsp;&nbsp;&nbsp;go()</div>',
        '<div class="python" style="font-family: Consolas; white-space: pre"><div>if a &lt; b:</div><br>'
        "<div>    go()</div></div>",
        '<div>So<code class="python" style="white-space: pre">if a &lt; b:\n\n    go()</code></div>',
        '<div class="cm-content" data-language="python"><div class="cm-line">if a &lt; b:</div>'
        '<div class="cm-line"><br></div><div class="cm-line">    go()</div></div>',
        '<div class="CodeMirror-code python"><div><div class="CodeMirror-linenumber">1</div>'
        "<pre>if a &lt; b:</pre></div>"
        "<div><pre>\u200b</pre></div><div><pre>    go()</pre></div></div>",
        '<div data-mode-id="python"><div class="view-lines"><div class="view-line" style="top:38px">    go()</div>'
        '<div class="view-line" style="top:0px">if a &lt; b:</div><div class="view-line" style="top:19px">'
        "</div></div></div>",
    ],
)
def test_code_keeps_its_lines_and_language_and_loses_its_numbers(html):
    assert fences(html) == [("python", CODE)]


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ('<pre><span class="mi">1</span> tea\n<span class="mi">2</span> milk</pre>', "1 tea\n2 milk\n"),
        ("<pre><span>1</span>\n<span>2</span>\n<span>3</span></pre>", "1\n2\n3\n"),
        ("<pre><span>$ </span><code>ls</code>\n<samp>tea.md</samp></pre>", "$ ls\ntea.md\n"),
        ("<pre>python\nexit()</pre>", "python\nexit()\n"),
    ],
)
def test_what_only_looks_like_a_line_number_or_a_label_stays(html, code):
    assert fences(html) == [("", code)]


def test_a_file_name_moves_out_of_the_code():
    html = '<pre><div class="title">brew.py</div><code>go()</code></pre>'
    assert fragment_to_markdown(html) == "brew.py\n\n```\ngo()\n```"


@pytest.mark.parametrize(
    "html",
    [
        '<div class="highlight">Boil the\nwater</div>',
        '<div data-lang="en">Boil the\nwater</div>',
        '<div class="promo-code">Boil the\nwater</div>',
        '<div class="code-block"><p>Boil the\nwater</p></div>',
    ],
)
def test_prose_is_not_taken_for_code(html):
    assert fragment_to_markdown(html) == "Boil the water"


def test_code_is_never_escaped_merged_or_ended_early():
    code = "```\n*a* $\\alpha$ \\(b\\)\n\n\n\nend\n"
    assert fences(f"<pre>{code}</pre>") == [("", code)]


MATHML = (
    '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></semantics></math>'
)


@pytest.mark.parametrize(
    "formula",
    [
        f'<span class="katex"><span class="katex-mathml">{MATHML}</span><span class="katex-html">x2</span></span>',
        '<span class="katex"><span class="katex-mathml">\n x\n 2\n x^2\n</span><span>x2</span></span>',
        '<span class="katex"><span class="katex-mathml">x 2 x^2</span><span>x2</span></span>',
        '<span class="MathJax_Preview">x2</span><span class="MathJax">x2</span><script type="math/tex">x^2</script>',
        f'<span class="mwe-math-element"><span style="display:none">{MATHML}</span><img src="https://a.org/x"></span>',
        '<span class="ztext-math" data-tex="x^2">x2</span>',
        '<img src="https://www.zhihu.com/equation?tex=x%5E2" alt="[公式]">',
        '<span class="math inline">x^2</span>',
        '<img src="/eq/7.png" alt="$x^2$">',
        r"\(x^2\)",
        "$x^2$",
    ],
)
def test_formula_appears_once(formula):
    assert fragment_to_markdown(f"<p>So {formula} holds</p>") == "So $x^2$ holds"


def test_displayed_formula_stands_alone():
    assert fragment_to_markdown("<p>So \\[a_{1} *\n b_2\\] holds</p>") == "So\n\n$$a_{1} * b_2$$\n\nholds"


def test_formulas_among_other_markup_keep_their_order():
    html = r"<p>a $\pi$ b $\mu$ c <i>d</i> e $y+1$ f $z$ g</p>"
    assert fragment_to_markdown(html) == r"a $\pi$ b $\mu$ c *d* e $y+1$ f $z$ g"


def test_mathml_without_a_source_is_translated():
    html = "So <math><mfrac><mn>1</mn><msqrt><mi>x</mi></msqrt></mfrac></math>"
    assert fragment_to_markdown(html) == r"So $\frac{1}{\sqrt{x}}$"


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ('<mfenced><mfrac linethickness="0pt"><mi>a</mi><mn>2</mn></mfrac></mfenced>', r"\binom{a}{2}"),
        ('<menclose notation="top"><mi>A</mi><mi>B</mi></menclose>', r"\overline{AB}"),
        ("<mover><mrow><mi>A</mi><mi>B</mi></mrow><mo>¯</mo></mover>", r"\overline{AB}"),
        (
            "<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mi>α</mi><mi>x</mi>",
            r"\sum_{i}^{n}\alpha x",
        ),
        ("<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>", "{}_{6}^{14}C"),
        ('<msup><mi mathvariant="double-struck">R</mi><mi>𝐧</mi></msup>', r"\mathbb{R}^{\mathbf{n}}"),
        ("<msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mo>′</mo></msup>", "{a+b}'"),
        ("<mi>sin</mi><mo>&#x2061;</mo><mi>x</mi><mtext> if 5% </mtext>", r"\sin x\text{ if 5\% }"),
        ("<mphantom><mn>0</mn></mphantom><mn>1</mn>", r"\phantom{0}1"),
        (
            "<mo>{</mo><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mi>a</mi></mtd></mtr><mtr><mtd><mn>0</mn></mtd>"
            "</mtr></mtable>",
            r"\begin{cases}1 & a \\ 0\end{cases}",
        ),
    ],
)
def test_mathml_keeps_its_meaning(mathml, tex):
    assert fragment_to_markdown(f'So <math alttext="a spoken formula">{mathml}</math>') == f"So ${tex}$"


def glyph(sign):
    return f'<mjx-mi><mjx-c class="mjx-c{ord(sign):X} TEX-I"></mjx-c></mjx-mi>'


@pytest.mark.parametrize(
    ("html", "tex"),
    [
        (
            f"<mjx-msubsup>{glyph('𝑥')}<mjx-script>{glyph('2')}{glyph('𝑖')}</mjx-script></mjx-msubsup>",
            "x_{i}^{2}",
        ),
        (
            f"<mjx-munderover><mjx-over>{glyph('𝑛')}</mjx-over><mjx-box><mjx-munder><mjx-row>{glyph('∑')}</mjx-row>"
            f"<mjx-row>{glyph('𝑘')}</mjx-row></mjx-munder></mjx-box></mjx-munderover>",
            r"\sum_{k}^{n}",
        ),
        (
            f"<mjx-mroot><mjx-root>{glyph('3')}</mjx-root><mjx-sqrt><mjx-surd>{glyph('√')}</mjx-surd>"
            f"<mjx-box>{glyph('𝑦')}</mjx-box></mjx-sqrt></mjx-mroot>",
            r"\sqrt[3]{y}",
        ),
    ],
)
def test_formula_drawn_by_mathjax_as_html_is_read_back(html, tex):
    assert (
        fragment_to_markdown(f"So <mjx-container><mjx-math>{html}</mjx-math></mjx-container>")
        == f"So ${tex}$"
    )


def test_formula_drawn_by_katex_without_mathml_is_read_back():
    layers = (
        '<span><span>n</span></span><span><span class="frac-line"></span></span><span><span>1</span></span>'
    )
    stack = f'<span class="vlist-t"><span class="vlist-r"><span class="vlist">{layers}</span></span></span>'
    html = f'So <span class="katex"><span class="katex-html"><span class="mfrac">{stack}</span></span></span>'
    assert fragment_to_markdown(html) == r"So $\frac{1}{n}$"


def test_tex_in_a_description_is_a_formula():
    assert (
        fragment_to_markdown(r'So <img src="https://a.org/1.gif" alt="\sqrt{a_{n}}">') == r"So $\sqrt{a_{n}}$"
    )


@pytest.mark.parametrize(
    "attributes",
    [
        r'alt="C:\Users\tea\shot.png"',
        r'alt="The editor shows \frac with its two empty boxes"',
        'class="equation" alt="Equation 3"',
    ],
)
def test_other_descriptions_leave_the_picture(attributes):
    assert fragment_to_markdown(f'<img src="https://a.org/1.png" {attributes}>').endswith(
        "](https://a.org/1.png)"
    )


def test_formula_drawn_as_svg_is_read_back():
    html = """So <svg><g data-mml-node="math"><g data-mml-node="msup">
        <g data-mml-node="mi"><path data-c="1D465"></path></g><g data-mml-node="mn"><path data-c="32"></path></g>
        </g></g></svg>"""
    assert fragment_to_markdown(html) == "So $x^{2}$"


def test_shell_variables_are_not_a_formula():
    assert fragment_to_markdown("<p>Use $HOME/$USER</p>") == r"Use \$HOME/$USER"
