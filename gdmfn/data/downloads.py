"""The published datasets that can be downloaded, with their terms. Quick to import."""

from dataclasses import dataclass, replace
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Download:
    title: str
    contents: str
    terms: str
    citation: str
    url: str
    file: str  # what to save it as: the ending says whether it is a zip or a tar
    md5: str | None = None
    within: str | None = None  # the folder to read, where an archive holds several datasets

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def conditions(self) -> list[str]:
        """What a user is shown before the download starts."""
        return [
            f"{self.title}, from {self.host}: {self.contents}.",
            f"Terms: {self.terms}",
            f"Cite: {self.citation}",
        ]


_NO_TERMS = "None are stated. Ask its authors before you pass it on or use it beyond research."
_TWITTER15 = Download(
    "Twitter15",
    "1,490 tweets in four classes, and who spread them",
    _NO_TERMS,
    "Ma, Gao and Wong (2017). Detect Rumors in Microblog Posts Using Propagation Structure via "
    "Kernel Learning. ACL.",
    "https://www.dropbox.com/s/7ewzdrbelpmrnxu/rumdetect2017.zip?dl=1",
    "rumdetect2017.zip",
    within="twitter15",
)
_POLITIFACT = Download(
    "FakeNewsNet's PolitiFact",
    "240 full articles, fake or real, and who shared them",
    _NO_TERMS,
    "Shu, Sliva, Wang, Tang and Liu (2017). Fake News Detection on Social Media: A Data Mining "
    "Perspective. ACM SIGKDD Explorations 19(1). Also Shu, Wang and Liu (2017). Exploiting "
    "Tri-Relationship for Fake News Detection. arXiv:1712.07709.",
    "https://github.com/KaiDMML/FakeNewsNet/archive/refs/heads/old-version.zip",
    "FakeNewsNet.zip",
    within="PolitiFact",
)
DOWNLOADS = {
    "pheme": Download(
        "PHEME",
        "5,802 Twitter threads on five events, rumours or not",
        "The annotations are CC-BY. The tweets remain Twitter's.",
        "Zubiaga, Liakata and Procter (2016). Learning Reporting Dynamics during Breaking News "
        "for Rumour Detection in Social Media. arXiv:1610.07363.",
        "https://ndownloader.figshare.com/files/6453753",
        "phemernrdataset.tar.bz2",
        md5="07f004eca867447d69c71e87be242d75",
    ),
    "pheme9": Download(
        "PHEME with nine events",
        "Twitter threads on nine events, rumours or not",
        "Those on its page at figshare (article 6392078). The tweets remain Twitter's.",
        "Kochkina et al. (2018). All-in-one: Multi-task Learning for Rumour Verification. COLING.",
        "https://ndownloader.figshare.com/files/11767817",
        "pheme9.tar.bz2",
        md5="11530d4c0c7127fc78bbc1e46f2498f8",
    ),
    "weibo": Download(
        "Weibo",
        "4,664 events in Chinese, rumours or not, with 3.8 million posts",
        _NO_TERMS,
        "Ma, Gao, Mitra, Kwon, Jansen, Wong and Cha (2016). Detecting Rumors from Microblogs "
        "with Recurrent Neural Networks. IJCAI.",
        "https://www.dropbox.com/s/46r50ctrfa0ur1o/rumdect.zip?dl=1",
        "rumdect.zip",
    ),
    "twitter15": _TWITTER15,
    "twitter16": replace(
        _TWITTER15,
        title="Twitter16",
        contents="tweets in Twitter15's four classes, and who spread them",
        within="twitter16",
    ),
    "politifact": _POLITIFACT,
    "buzzfeed": replace(
        _POLITIFACT,
        title="FakeNewsNet's BuzzFeed",
        contents="182 full articles, fake or real, and who shared them",
        within="BuzzFeed",
    ),
}
