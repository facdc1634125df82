"""What the learning of terms needs of a sentence."""

from genrecrawl.want.request import understood
from genrecrawl.want.sentences.understanding import understand as topic_from_sentence
from genrecrawl.want.topic import Topic

__all__ = ["has_only_its_own_words", "topic_from_sentence", "understood"]


def has_only_its_own_words(topic: Topic) -> bool:
    """Whether the topic has a sentence's subject, which neither pages nor the user have changed."""
    is_from_sentence = bool(topic.want and topic.content)
    return is_from_sentence and topic.content == topic_from_sentence(topic.want).content
