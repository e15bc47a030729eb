title: Add a party, if it is new
kind: playbook
origins: [https://tryton.example.com]
match: ['(?i)^add new party (?P<name>.+)$']
params:
  # Tryton's search has a syntax of its own, in which these two signs would end the name.
  - {name: name, pattern: '[^"\\]+'}
steps:
  - {do: navigate, url: 'https://tryton.example.com/#tryton/model/party.party;name="Parties"'}
  - {do: type, role: combobox, name: Search, text: 'Name: ="{{name}}"', repeatable: true}
  - {do: press, key: Enter, repeatable: true}
  - do: if
    role: cell
    name: '{{name}}'
    then:
      - {do: type, role: combobox, name: Search, text: '', repeatable: true}
      - {do: stop, note: '{{name}} is in Tryton already'}
  - {do: type, role: combobox, name: Search, text: '', repeatable: true}
  - {do: click, role: button, name: New, repeatable: true}
  - {do: type, role: textbox, name: 'Name:', text: '{{name}}', repeatable: true}
  - {do: click, role: button, name: Save}
  - {do: read, role: textbox, name: 'Code:', as: code}
