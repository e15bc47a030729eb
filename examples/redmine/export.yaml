title: Export the open issues of Facilities
kind: playbook
origins: [https://redmine.example.com]
steps:
  - do: navigate
    url: https://redmine.example.com/projects/facilities/issues?set_filter=1
  - {do: click, role: link, name: CSV, repeatable: true}

  # Unless it is told otherwise, Redmine writes Latin-1 for an English user, and ? for all else.
  - {do: select, role: combobox, name: Encoding, option: UTF-8, repeatable: true}
  - {do: download, role: button, name: Export, as: issues, repeatable: true}
