title: List the newest open issues of Facilities
kind: playbook
origins: [https://redmine.example.com]
steps:
  - do: navigate
    url: https://redmine.example.com/projects/facilities/issues?set_filter=1&per_page=100
  - {do: read, selector: table.issues, table: true, as: issues}
