title: Open a draft sale
kind: playbook
origins: [https://tryton.example.com]
params:
  - name: customer
    description: The party's whole name
  - name: reference
    description: The customer's own order number
  - name: date
    description: Month first, as Tryton shows dates in English
    pattern: '\d\d/\d\d/\d{4}'
steps:
  - do: navigate
    url: 'https://tryton.example.com/#tryton/model/sale.sale;name="Sales"'
  - {do: click, role: button, name: New, repeatable: true}

  # Choosing the party makes Tryton fill in its addresses.
  - {do: type, role: textbox, name: 'Party:', text: '{{customer}}', repeatable: true}
  - {do: click, role: link, name: '{{customer}}', repeatable: true}

  - {do: type, role: textbox, name: 'Reference:', text: '{{reference}}', repeatable: true}
  - {do: type, role: textbox, name: 'Sale Date:', text: '{{date}}', repeatable: true}
  - {do: click, role: button, name: Save}
  - {do: expect, text: Record saved}
