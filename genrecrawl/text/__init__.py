"""Words: tokens, stopwords, stems, plurals, spelling and the thesaurus."""
