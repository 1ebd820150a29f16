"""Someone who uses the upload dialog, through the requests that the page makes."""

import io
from pathlib import Path

from dgm.web.resolving import resolve

PAGE = {"X-Requested-With": "dgm"}


class Dialog:
    def __init__(self, tree):
        self.elements = list(_elements(tree))
        self.text = _text(tree)

    def having(self, attribute, value=None):
        return [one for one in self.elements if attribute in one and value in (None, one[attribute])]

    @property
    def keep(self):
        return self.having("data-action", "keepUpload")[0]

    @property
    def ticks(self):
        return {one["data-sheet"]: one["aria-pressed"] == "true" for one in self.having("data-sheet")}

    def choices(self, name):
        return {one["props"]["value"]: _text(one) for one in self.having("name", name)[0]["children"]}

    def can_give(self, name, text):
        is_typed = self.having("data-box", name) or self.having("data-option", name)
        return bool(is_typed) or text in self.choices(name)


class Owner:
    def __init__(self, server, like=None):
        self.client, self.backend = server.test_client(), server.extensions["dgm"]
        if like:
            self.client.set_cookie("dgm_uploader", like.client.get_cookie("dgm_uploader").value)

    def ask(self, method, address, **options):
        """A request that is answered with 202 has waited for the work, so asking again does not spin."""
        while (
            answer := self.client.open(address, method=method, headers=PAGE, **options)
        ).status_code == 202:
            pass
        return answer

    def post(self, files, to=None):
        if isinstance(files, Path):
            files = {
                one.name: one.read_bytes() for one in (sorted(files.iterdir()) if files.is_dir() else [files])
            }
        parts = [
            (io.BytesIO(content.encode() if isinstance(content, str) else content), name)
            for name, content in files.items()
        ]
        return self.ask("POST", f"/uploads/{to}/batches" if to else "/uploads", data={"files": parts})

    def send(self, files, to=None):
        return self.post(files, to).json["id"]

    def dialog(self, key=None, **chosen):
        answer = self.ask("POST", "/uploads/dialog", json={"id": key, "chosen": chosen})
        return Dialog(answer.json if answer.status_code == 200 else answer.json["error"])

    def save(self, key, **chosen):
        if "state" not in chosen:
            chosen["state"] = self.dialog(key, **chosen).keep["data-state"]
        return self.ask("PUT", f"/uploads/{key}", json=chosen)

    def upload(self, files, **chosen):
        key = self.send(files)
        assert self.save(key, **chosen).status_code == 200
        return key

    def scene(self, key):
        return self.backend.wait_for(lambda: resolve(f"?data={key}", self.backend))


def _elements(node):
    if isinstance(node, dict):
        yield node["props"]
        yield from _elements(node["props"].get("children"))
    elif isinstance(node, list):
        for child in node:
            yield from _elements(child)


def _text(node):
    if isinstance(node, dict):
        return _text(node["props"].get("children"))
    return "".join(map(_text, node)) if isinstance(node, list) else str(node or "")
