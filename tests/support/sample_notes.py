"""A small vault on a few distinct subjects."""

# ruff: noqa: E501

NOTES = {
    "sleep": "# 改善睡眠\n\n晚上躺在床上翻来覆去，多半是因为睡前看手机、喝咖啡。固定作息时间，保持卧室黑暗安静，入睡会容易得多。",
    "bread": "# Sourdough at home\n\nMix flour, water and starter, let the dough rise overnight, and bake the loaf in a very hot oven.",
    "stocks": "# 指数基金\n\n长期定投宽基指数基金，费用低，风险分散，适合没有时间研究个股的普通投资者。",
    "cats": "# 养猫须知\n\n小猫到家后要打疫苗、驱虫，准备猫砂盆和猫粮，并且封好窗户。",
    "volcano": "# Volcanoes\n\nMagma rises through cracks in the crust and erupts as lava, ash and gas, building mountains over time.",
    "vectors": "# 向量检索入门\n\n向量检索先用嵌入模型把文本变成向量，再建立近似最近邻索引，按余弦相似度召回语义相近的文档。常用的索引有 HNSW。",
    "hybrid": "# 混合检索实践\n\n关键词检索擅长精确匹配，向量检索擅长语义召回。把 BM25 分数和嵌入模型的余弦相似度加权，召回的文档更全。",
    "rent": "# 租房合同\n\n签约前核对房东的产权证明，写明押金、租期和维修责任，退租时保留交接记录。",
}
ARTICLE = "\n\n".join(
    [
        "城市的旧河道曾经被填成马路，几十年后又被重新挖开，两岸种上了柳树和芦苇。",
        "工程开始时，商户担心交通拥堵会赶走顾客，结果步行的人多了，生意反而更好。",
        "夏天河边的气温比相邻街区低三度，消失多年的白鹭和蜻蜓也陆续回来了。",
        "批评者指出，河水靠水泵维持，每年的电费不低，周边的租金也涨得太快。",
        "无论如何，许多城市派人前来考察，想知道拆掉一条高架路究竟需要多大的决心。",
    ]
)
