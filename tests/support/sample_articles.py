"""A small vault with three subjects."""

from datetime import datetime

from kbtray.text.keywords import keywords
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Draft

ARTICLES = {
    "混合检索入门": (
        "混合检索是一种把关键词检索和向量检索结合起来的检索方法，能同时找到字面相同和意思相近的内容。"
        "它最早在2019年被搜索团队大规模采用，用来弥补单一检索方法的不足。\n\n"
        "关键词检索依靠倒排索引，速度很快，但是不认识同义词。向量检索把文本变成向量，按距离寻找相近的段落。"
        "混合检索的两路分数必须先归一化，再按权重相加，常用的关键词权重是百分之三十。\n\n"
        "这种做法对长文档是否同样有效，目前尚不清楚。难道还有更好的办法吗？点击下方二维码关注我们的公众号，获取更多检索资料。"
    ),
    "混合检索的重排序": (
        "重排序是混合检索的最后一步，它用交叉编码器给前五十个检索结果重新打分。"
        "2021年的一项评测表明，重排序让混合检索的首条命中率提高了十二个百分点。\n\n"
        "交叉编码器比向量检索慢得多，所以只能用在少量候选段落上。混合检索系统通常把重排序模型部署在单独的显卡服务器上。"
        "关键词检索和向量检索各自召回一百条结果，合并去重之后才交给重排序模型。没有显卡的团队可以改用更小的蒸馏模型，效果只差一点。"
    ),
    "手冲咖啡的水温": (
        "手冲咖啡的水温决定了萃取的快慢，浅烘焙的咖啡豆适合九十三度的热水。深烘焙的咖啡豆质地疏松，水温应当降到八十五度左右。\n\n"
        "闷蒸三十秒可以排出咖啡粉里的二氧化碳，让后面的萃取更加均匀。水温过高会让咖啡发苦，水温过低则会让咖啡尖酸单薄。"
        "一把带温度计的手冲壶，是稳定复现同一杯咖啡最省钱的办法。冬天冲煮之前先用热水温一遍滤杯和分享壶，可以少损失好几度。"
    ),
    "手冲咖啡的研磨": (
        "研磨的粗细对手冲咖啡的影响比水温更大，颗粒接近粗砂糖时萃取最均匀。咖啡豆研磨之后香气散失很快，最好在冲煮之前现磨。\n\n"
        "细粉太多会堵住滤纸，让咖啡萃取过度而发涩。锥刀磨豆机产生的细粉较多，平刀磨豆机的颗粒更加整齐。"
    ),
    "Why sourdough rises": (
        "Sourdough bread rises because wild yeasts in the starter turn sugar into carbon dioxide. "
        "Dr. Lee of the U.S. Baking Institute keeps her starter at 24 degrees, and feeds it twice a day.\n\n"
        "A young starter needs about ten days before it can lift a loaf. "
        "Lactic bacteria give sourdough its sharp taste, and they help the bread to keep for a week. "
        "Subscribe to our newsletter for more sourdough bread recipes and starter tips."
    ),
}


def capture(app, title, body=None, *, at=None, kind="web", **fields):
    body, note_id = body or ARTICLES[title], origin_id("test", title)
    fields = {
        "source": f"https://example.com/{note_id}" if kind == "web" else "",
        "via": "tray",
        "keywords": keywords(app.tokenizer, title, body),
        **fields,
    }
    note = app.vault.create(note_id, kind, Draft(title, body, fields), at and datetime.fromisoformat(at))
    app.indexer.refresh([note.path])
    return note


def capture_all(app, **options):
    return {title: capture(app, title, **options) for title in ARTICLES}


def write_own(kb, path, text):
    kb.app.vault.layout.check()
    kb.write(path, text)
    kb.app.indexer.refresh([path])
