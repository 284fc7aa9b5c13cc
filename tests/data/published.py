"""Invented files in the layouts of Weibo, FakeNewsNet and CheckThat!."""

import json

from tests.invented import write

NOON = 986_126_400  # on 1 April 2001


def weibo_post(id_, user, seconds, text, parent=None):
    return {
        "id": str(id_), "mid": str(id_), "parent": parent, "uid": user, "t": NOON + seconds,
        "text": text, "original_text": f"{text} //@水獭", "screen_name": f"水獭{user}",
        "followers_count": 7, "bi_followers_count": 1, "friends_count": 6, "statuses_count": 5,
        "favourites_count": 4, "verified": True, "user_geo_enabled": False, "geo": None,
    }  # fmt: skip


def write_weibo(root, first=100):
    second = first + 100
    events = {
        first: [
            weibo_post(first, 1, 0, "月亮掉进了河里"),
            weibo_post(first + 1, 2, 90, "真的吗", parent=str(first)),
        ],
        second: [weibo_post(second, 2, 600, "渡轮五月改时间")],
    }
    for event, posts in events.items():
        write(root / "Weibo" / f"{event}.json", json.dumps(posts, ensure_ascii=False, indent=2))
    lines = f"eid:{first}\tlabel:1\t{first} {first + 1} \neid:{second}\tlabel:0\t{second} \n"
    write(root / "Weibo.txt", lines)
    write(root / "Twitter.txt", "eid:E1\tlabel:1\t11 12\n")
    return root


def write_fakenewsnet(root, half="PolitiFact", users=("a1f", "b2e")):
    folder = root / "Data" / half
    full = {
        "title": "Otters run the café",
        "text": f"So says {half}’s owl.",
        "source": "http://owl.example",
        "url": "http://owl.example/otters",
        "publish_date": {"$date": NOON * 1000},
    }
    bare = {"title": f"{half} ferry is late", "text": ""}
    for label, page in (("Fake", full), ("Real", bare)):
        name = f"{label}NewsContent/{half}_{label}_1-Webpage.json"
        write(folder / name, json.dumps(page, ensure_ascii=False))
    write(folder / "News.txt", f"{half}_Real_1\n{half}_Fake_1\n")
    write(folder / "User.txt", "\n".join(users) + "\n")
    write(folder / f"{half}NewsUser.txt", "2\t1\t3\n1\t2\t1\n2\t2\t1\n")
    return root


def write_clutter(root):
    """What else the official archives hold."""
    write(root / "README.md", "# Read me")
    write(root / "dataset" / "politifact_fake.csv", "id,title\n1,A stray table\n")
    write(root / "code" / "config.json", "{}")
    write(root / "Data" / "PolitiFact" / "UserFeature.mat", b"MATLAB\0\xff")
    write(root / "Data" / "PolitiFact" / "PolitiFactUserUser.txt", "1\t2\n")
    return root


def write_checkthat(root):
    header = "public_id,text,title,our rating\n"
    shared = '0a1b2c3d,"Otters, they said,\nrun the café",Otters'
    train = f"{header}{shared},FALSE\n12e45678,The ferry is late,,TRUE\nb7,Owls vote,Owls,FALSE\n"
    dev = f"{header}{shared},false\nc9,The bridge hums,Bridge,partially false\n"
    test = f"ID,text,title,our rating\n{10**38 + 1},The moon is up,Moon,True\n"
    parts = {"training": train, "dev": dev, "test": test}
    return [write(root / f"{part}.csv", content) for part, content in parts.items()]
