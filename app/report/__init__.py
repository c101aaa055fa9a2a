"""Documents set as a web page or a PDF. Nothing here touches a widget, so it runs on any thread.

Reports are for paper and for passing on, so they are light whatever the window's theme.
"""
