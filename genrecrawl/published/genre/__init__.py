"""The genre-aware crawl (De Assis et al. 2009; Mangaravite 2012, 2014)."""
