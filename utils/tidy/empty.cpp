// utils/lint checks the headers of a folder by having this file include them.
