# Tryton's web client, on a database named "tryton".
key: tryton
title: Tryton
origins: [https://tryton.example.com]
# Its users work in English, so it takes 1250.5 and 03/31/2031.
locale: en-US
identity:
  url: 'https://tryton.example.com/#tryton'
  # It shows "Mei Chen", and then her company or its currency: "Mei Chen - Northwind [EUR]".
  selector: '#user-preferences'
  pattern: '^(.+?)(?: - | \[|$)'
task_grants: true
# Every call is a POST, so only the name of the method tells a read from a write.
reads:
  - path: /
    field: method
    pattern: '^common\.(server|db\.list)|\.(read|search\w*|autocomplete\w*|default_get|on_change\w*|get|get_\w+|list_\w+|\w*view\w*_get)$'
  - path: /
    field: method
    pattern: '\.(resources|global_search|history_revisions|pre_validate)$'
  # The client stores the state of its menus and lists, which is no record.
  - path: /tryton/
    field: method
    pattern: '^model\.ir\.ui\.view_tree_'
