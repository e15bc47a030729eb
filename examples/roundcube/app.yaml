key: roundcube
title: Roundcube
origins: [https://roundcube.example.com]
identity:
  url: https://roundcube.example.com/?_task=mail
  # It shows the mail address, so set that as each employee's account in the app.
  selector: '.header-title.username'
task_grants: true
# Every page has one path, and words such as "mail" and "settings" in its query.
ordinary: [/]
reads:
  - path: /
    field: _action
    pattern: '^(refresh|check-recent|keep-alive|getunread|list|search|autocomplete|pagenav|list-contacts|search-contacts)$'
