"""The programs that certgen runs, and the compiled library that it keeps for them."""
