key: redmine
title: Redmine
origins: [https://redmine.example.com]
identity:
  url: https://redmine.example.com/my/account
  selector: '#loggedas a'
task_grants: true
reads:
  # Choosing a tracker, a status or a project posts the form, only to have it drawn again.
  - path: /projects/*/issues/new
  - path: /issues/new
  - path: /issues/*/edit
  - path: /time_entries/new
  - path: /issues/preview
  - path: /preview/text
