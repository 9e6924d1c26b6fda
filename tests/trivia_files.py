"""Made data in TriviaQA's layout."""

import json


def record(key, question, aliases, wikipedia=(), web=(), **more):
    def pages(names):
        return [name if isinstance(name, dict) else {"Filename": name} for name in names]

    answer = {"Answer": {"NormalizedAliases": aliases}} if aliases else {}
    lists = {"EntityPages": pages(wikipedia), "SearchResults": pages(web)}
    return answer | lists | {"Question": question, "QuestionId": key} | more


def write_triviaqa(folder, records, evidence, **header):
    for name, text in evidence.items():
        (folder / "evidence" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "evidence" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    path = folder / "qa" / "list.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"Data": records, "Domain": "Wikipedia"} | header))
    return path
