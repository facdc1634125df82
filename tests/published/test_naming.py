import pytest

from genrecrawl.published.clustering.groups import cluster
from genrecrawl.store.run import Run
from genrecrawl.text.tokens import words

LANGUAGES = {
    "The following is all that you should know about it, and there is nothing more": (
        "January February September October",
        {"Crumb Corner": "sourdough yeast crust", "Ladle Lane": "broth lentils leeks"},
    ),
    "Das Folgende ist alles, was man darüber wissen sollte, und mehr gibt es nicht": (
        "Januar Februar März Oktober",
        {"Krume Kiez": "sauerteig hefe kruste", "Kelle Klub": "brühe linsen lauch"},
    ),
}


@pytest.mark.parametrize("prose", LANGUAGES)
def test_groups_are_named_by_their_subjects_not_their_sites_or_months(make_run, prose):
    months, sites = LANGUAGES[prose]
    pages = {
        f"http://{''.join(words(site))}.example/{n}": (
            f"<title>{subject.split()[n % 3]} {n} | {site}</title>"
            f"<nav>{f'<a href=/>newsletter{words(site)[0]}</a> ' * 9}</nav>"
            f"<main><p>{f'{site}, {months.split()[number::2][n % 2]}. ' * 5}</p>"
            f"<p>{prose}: {subject}. {prose}.</p></main>"
        )
        for number, (site, subject) in enumerate(sites.items())
        for n in range(6)
    }
    with Run.open(make_run(pages)) as run:
        groups = cluster(run, list(pages), 2).groups
    assert sorted(sorted(group.terms) for group in groups) == sorted(
        sorted(subject.split()) for subject in sites.values()
    )
