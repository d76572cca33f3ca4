"""Pages that hold one short news item."""

CHINESE = (
    "江城地铁三号线今日开通",
    "本报讯（记者 王一）3月2日上午，江城地铁三号线正式开通运营，全长28公里，设站21座。首班车每天6时发出。",
)
ENGLISH = (
    "Norland's central bank holds rates at 4.5%",
    "OSTBY, March 2 - Norland's central bank held its key rate at 4.5% on Monday, as economists had expected.",
)


def news_flash(item=CHINESE, *, head="", after="", date="2026-03-02 09:40", tag="<p>"):
    title, text = item
    menu = "".join(f'<a href="/{number}">Section {number}</a>' for number in range(8))
    return f"""<!doctype html><html><head><meta charset=utf-8><title>{title} - Daily</title>{head}</head><body>
    <nav>{menu}</nav><main><article><h1>{title}</h1><div class=date>{date}</div>
    <div class=text>{tag}{text}</p></div></article>{after}</main>
    <footer>Copyright Daily. All rights reserved.</footer></body></html>"""
