"""What a page says about itself: headline, author, date, and the fields of its kind."""
