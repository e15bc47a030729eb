key: dokuwiki
title: DokuWiki
origins: [https://dokuwiki.example.com]
identity:
  url: https://dokuwiki.example.com/doku.php?do=index
  # It shows "Logged in as: Mei Chen (mei)".
  selector: '#dokuwiki__usertools li.user'
  pattern: '\(([^()]+)\)\s*$'
task_grants: true
reads:
  # Suggestions, the site map and the media manager's lists. "lock" renews the editor's lock and keeps its draft.
  - path: /lib/exe/ajax.php
    field: call
    pattern: '^(qsearch|suggestions|index|linkwiz|medians|medialist|mediadetails|mediadiff|lock)$'
