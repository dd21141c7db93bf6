"""`report.html`: one page that shows what a build did."""
