"""WeRead's gateway on loopback, as its published description has it. It was never compared with the real one."""

import json
from collections import defaultdict

from tests.support.site import Site

KEY = "wrk-0123456789"
PATH = "/api/agent/gateway"
THROTTLED = {"errcode": -2014, "errmsg": "请求频率超限"}
_BAD_PARAMETER = {"errcode": -2003}


class FakeWeRead(Site):
    """`underline` and `think` are what the user does in the app. Chapter 1 has the uid 99, chapter 2 has 98..."""

    def __init__(self):
        super().__init__()
        self.url = self.handle(PATH, self.answer)
        self.key = KEY
        self.calls = []  # each request's body
        self.clock = 1_700_000_000
        self.books_per_page = 100
        self.extras = {}  # for every reply
        self.interfere = lambda call: None  # It may give the (body, status, headers) to send instead.
        self.underlines, self.thoughts, self.sorts = defaultdict(list), defaultdict(list), {}

    def connect(self, kb):
        kb.set(weread__base_url=self.url)
        kb.run("secret", "set", "weread.api_key", stdin=self.key)

    def underline(self, book, text, chapter=1, start=0):
        self.underlines[book].append({"markText": text, **self._located(book, chapter, start, text)})
        return self.underlines[book][-1]

    def think(self, book, content, about="", chapter=1, start=0):
        """With no passage, it is about the chapter, or about the book if that is 0."""
        thought = {"content": content, "type": 1 if about else 4 if chapter else 6}
        thought |= self._located(book, chapter, start, about) | ({"abstract": about} if about else {})
        if chapter and not about:
            thought |= {"chapterIdx": chapter, "chapterName": f"第{chapter}章"}
        self.thoughts[book].append(thought)
        return thought

    def touch(self, book):
        self.sorts[book] = self.clock = self.clock + 1

    def _located(self, book, chapter, start, text):
        self.touch(book)
        place = {"chapterUid": 100 - chapter} if chapter else {}
        return {
            "createTime": self.clock,
            **place,
            **({"range": f"{start}-{start + len(text)}"} if text else {}),
        }

    def answer(self, request):
        call = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        self.calls.append(call)
        if request.headers["Authorization"] != f"Bearer {self.key}":
            reply = {"errcode": -2012, "errmsg": "登录超时"}, 200, {}
        else:
            reply = self.interfere(call) or (self._reply(call) | self.extras, 200, {})
        body, status, headers = reply
        request.reply(
            body if isinstance(body, str) else json.dumps(body), "application/json", status, headers
        )

    def _reply(self, call):
        match call:
            case {"skill_version": str(), "api_name": "/user/notebooks"}:
                return self._notebooks(min(call.get("count", 20), self.books_per_page), call.get("lastSort"))
            case {"skill_version": str(), "api_name": "/book/bookmarklist", "bookId": book}:
                found = self.underlines[book]
                return {"updated": found[::-1], "removed": [], "chapters": _chapters(found)}
            case {"skill_version": str(), "api_name": "/book/chapterinfo", "bookId": book}:
                return {"chapters": _chapters(self.underlines[book] + self.thoughts[book])}
            case {"skill_version": str(), "api_name": "/review/list/mine", "bookid": book}:
                end = call.get("synckey", 0) + 20
                reviews = [{"review": each} for each in self.thoughts[book][end - 20 : end]]
                return {"reviews": reviews, "synckey": end, "hasMore": int(end < len(self.thoughts[book]))}
        return _BAD_PARAMETER

    def _notebooks(self, count, last_sort):
        books = [
            {"bookId": book, "book": {"title": book, "author": "作者"}, "sort": sort}
            | {"noteCount": len(self.underlines[book]), "reviewCount": len(self.thoughts[book])}
            for book, sort in sorted(self.sorts.items(), key=lambda pair: -pair[1])
        ]
        rest = [book for book in books if last_sort is None or book["sort"] < last_sort]
        marks = sum(book["noteCount"] + book["reviewCount"] for book in books)
        totals = {"totalBookCount": len(books), "totalNoteCount": marks, "synckey": len(self.calls)}
        return {"books": rest[:count], "hasMore": int(len(rest) > count), **totals}


def _chapters(marks):
    uids = {each["chapterUid"] for each in marks if "chapterUid" in each}
    return [{"chapterUid": uid, "chapterIdx": 100 - uid, "title": f"第{100 - uid}章"} for uid in uids]
