title: Add a customer, with an address
kind: playbook
origins: [https://tryton.example.com]
params:
  - name: name
  - name: street
    description: It may have several lines
  - name: postal_code
  - name: city
  - name: country
    description: As Tryton lists it
steps:
  - do: navigate
    url: 'https://tryton.example.com/#tryton/model/party.party;name="Parties"'
  - {do: click, role: button, name: New, repeatable: true}
  - {do: type, role: textbox, name: 'Name:', text: '{{name}}', repeatable: true}

  # A new party comes with one empty address, which is saved with it.
  - {do: type, role: textbox, name: 'Street:', text: '{{street}}', repeatable: true}
  - {do: type, role: combobox, name: 'Postal Code:', text: '{{postal_code}}', repeatable: true}
  - {do: type, role: combobox, name: 'City:', text: '{{city}}', repeatable: true}
  - {do: select, role: combobox, name: 'Country:', option: '{{country}}', repeatable: true}

  - {do: click, role: button, name: Save}
  - {do: read, role: textbox, name: 'Code:', as: code}
