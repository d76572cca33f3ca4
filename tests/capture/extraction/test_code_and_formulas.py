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
    ],
)
def test_code_keeps_its_lines_and_language_and_loses_its_numbers(html):
    assert fences(html) == [("python", CODE)]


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


def test_formula_drawn_as_svg_is_read_back():
    html = """So <svg><g data-mml-node="math"><g data-mml-node="msup">
        <g data-mml-node="mi"><path data-c="1D465"></path></g><g data-mml-node="mn"><path data-c="32"></path></g>
        </g></g></svg>"""
    assert fragment_to_markdown(html) == "So ${x}^{2}$"


def test_shell_variables_are_not_a_formula():
    assert fragment_to_markdown("<p>Use $HOME/$USER</p>") == r"Use \$HOME/$USER"
