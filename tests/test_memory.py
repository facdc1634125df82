from genrecrawl.memory import WordCache


def test_a_word_cache_stays_small_and_right():
    asked = []
    cache = WordCache(lambda word: asked.append(word) or word.encode(), size=2, longest=3)
    words = ["a", "a", "long", "long", "b", "c", "c"]
    assert [cache[word].decode() for word in words] == words
    assert asked == ["a", "long", "long", "b", "c"] and list(cache) == ["c"]
