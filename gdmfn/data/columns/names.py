"""The roles that a column can play, and the headers under which people keep them."""

import re
import unicodedata
from functools import lru_cache

from gdmfn.data.dataset import ARTICLE_COLUMNS, PROFILE_COLUMNS

ROLES = list(dict.fromkeys([*ARTICLE_COLUMNS, "article_id", "user_id", "time", *PROFILE_COLUMNS]))

_TIMES = (
    "published_at published_date date_published publish_date publication_date pub_date pubdate "
    "published_on created_at created_utc created date datetime date_time timestamp time published "
    "create_time posted_at posted taken_at fecha datum data 日期 时间 发布时间 дата"
)
# The likeliest first. A claim comes before a body, which beside it is the fact-checker's article.
_OTHER_NAMES = {
    "id": "public_id article_id id_str id uuid guid identifier",
    "title": "title headline headlines heading titre titulo titel titolo judul "
    "baslik 标题 заголовок",
    "text": "claim statement full_text text body content maintext main_text body_text selftext "
    "article tweet tweets post message story news sentence caption texte contenu texto contenido "
    "conteudo noticia inhalt testo tekst isi metin 内容 正文 文本 текст "
    "review comment description desc summary abstract snippet",
    "label": "our_rating label labels class classification verdict veracity ground_truth "
    "gold_label truth target rating truth_rating textual_rating ruling credibility y "
    "etiquette classe clase etiqueta rotulo klasse etiket 标签 метка",
    "group": "event event_name",
    "published": _TIMES,
    "time": _TIMES,
    "source": "source source_name publisher outlet publication newspaper site site_name domain "
    "source_domain website fuente quelle 来源",
    "url": "url link web_url canonical_url canonical_link permalink href urls links expanded_url "
    "shared_url shared_link final_link lien enlace 链接",
    "shares": "shares share_count shares_count total_shares num_shares n_shares facebook_shares "
    "retweet_count retweets retweets_count reposts repost_count reposts_count reshares 转发数",
    "article_id": "article_id articleid news_id story_id claim_id thread_id",
    "user_id": "user_id_str user_id userid uid author_id account_id user screen_name "
    "user_screen_name username user_username user_name author_username handle user_handle account "
    "account_name shared_by posted_by author author_name utilisateur usuario",
    "screen_name": "screen_name user_screen_name username user_username author_username handle",
    "followers_count": "followers follower_count user_followers user_followers_count",
    "friends_count": "friends following following_count user_friends user_friends_count",
    "statuses_count": "user_statuses_count",
    "favourites_count": "favorites_count user_favourites user_favourites_count",
    "listed_count": "user_listed_count",
    "verified": "user_verified is_verified",
}
_RANKS = {
    role: {name: rank for rank, name in enumerate(names.split(), start=1)}
    for role, names in _OTHER_NAMES.items()
}
# Words before or after a name that do not change it: 'news_url', 'data.title', 'title.rendered'.
_WRAPPING = re.compile(
    r"^((article|news|post|tweet|story|item|status|data|fields|attributes|meta|metadata|legacy"
    r"|public_metrics|stats|raw|original|clean|cleaned)_)+|_(rendered|raw|clean|cleaned)$"
)


@lru_cache(maxsize=4096)
def column_name(header: str) -> str:
    """'Article ID' and 'articleId' both mean 'article_id'."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", header.strip())
    return re.sub(r"[\s_-]+", "_", spaced).lower()


def name_rank(header: str, role: str) -> float | None:
    """0 for the role's own name, more for a less likely one, and None for any other."""
    if column_name(header) == role:
        return 0
    ranks = _RANKS.get(role, {})
    plain, bare = _plain_names(header)
    if plain in ranks:
        return ranks[plain]
    return ranks[bare] + 0.5 if bare in ranks else None


def is_known(header: str, roles: tuple[str, ...] = tuple(ROLES)) -> bool:
    return len(header) < 100 and any(name_rank(header, role) is not None for role in roles)


def name_words(header: str) -> set[str]:
    return {*_plain_names(header)[0].split("_")}


@lru_cache(maxsize=4096)
def _plain_names(header: str) -> tuple[str, str]:
    """The name without accents or punctuation, and the same without its wrapping."""
    # Elasticsearch keeps every record under `_source`.
    letters = unicodedata.normalize("NFKD", column_name(header).removeprefix("_source."))
    plain = "_".join(re.findall(r"[^\W_]+", re.sub(r"[\u0300-\u036f]", "", letters)))
    return plain, _WRAPPING.sub("", plain)
