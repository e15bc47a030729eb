title: Add a party to Tryton
kind: playbook
origins: [https://tryton.example.com]
match:
  - '(?i)^add party (?P<name>.+?)(?: who speaks (?P<language>\w+))?$'
params:
  - name: name
    description: The person's or the company's name
  - name: language
    description: The language of the documents that it gets, as Tryton lists it
    default: English
steps:
  # Tryton keeps the database, the model and the tab's title after the #.
  - do: navigate
    url: 'https://tryton.example.com/#tryton/model/party.party;name="Parties"'

  # The new record exists only in the page until Save, so these steps may run again.
  - {do: click, role: button, name: New, repeatable: true}
  - {do: type, role: textbox, name: 'Name:', text: '{{name}}', repeatable: true}
  - {do: select, role: combobox, name: 'Language:', option: '{{language}}', repeatable: true}

  - {do: click, role: button, name: Save}

  # Tryton numbers a party when it stores it, so a code is proof.
  - {do: read, role: textbox, name: 'Code:', as: code}
