"""One file for each analysis: a design and folds in, a frozen result out."""
