key: redmine
title: Redmine
origins: [https://redmine.example.com]
identity:
  url: https://redmine.example.com/my/account
  selector: '#loggedas a'
# Choosing a tracker posts the form, only to have it drawn again.
reads:
  - path: /projects/facilities/issues/new
