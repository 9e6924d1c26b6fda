"""`slqa serve`: the HTTP routes, and the web page that uses them."""
