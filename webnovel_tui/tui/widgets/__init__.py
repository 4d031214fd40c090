"""Parts that know nothing of a book. Each shows the text it is given as text, never as markup."""
