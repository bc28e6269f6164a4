"""The bundled data sets; README.md beside this file credits them."""
