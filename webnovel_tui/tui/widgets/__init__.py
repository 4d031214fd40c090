"""Parts that any feature may use. Each shows the text it is given as text, never as markup."""
