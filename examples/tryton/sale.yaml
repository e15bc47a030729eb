title: Quote a sale
kind: playbook
origins: [https://tryton.example.com]
match: ['(?is)^sell to (?P<customer>[^:]+):(?P<lines>.+)$']
params:
  - {name: customer, description: The party's whole name}
  - {name: reference, description: The customer's own order number, default: ''}
  - {name: date, type: date, default: ''}
  - name: lines
    type: list
    each: '(?P<quantity>\d[\d.,]*) x (?P<product>[^;\n]+)'
    fields:
      - {name: quantity, type: number}
      - {name: product, description: As Tryton lists it}
steps:
  - {do: navigate, url: 'https://tryton.example.com/#tryton/model/sale.sale;name="Sales"'}
  - {do: click, role: button, name: New, repeatable: true}
  # Choosing the party makes Tryton fill in its addresses.
  - {do: choose, role: textbox, name: 'Party:', option: '{{customer}}', repeatable: true}
  - {do: type, role: textbox, name: 'Reference:', text: '{{reference}}', repeatable: true}
  - {do: type, role: textbox, name: 'Sale Date:', text: '{{date}}', repeatable: true}

  # Each line has a dialog. The lines exist only in the page until the sale is quoted.
  - do: each
    in: lines
    steps:
      - {do: click, role: button, name: New, within: {selector: .form-one2many}, repeatable: true}
      - {do: choose, role: textbox, name: 'Product:', option: '{{product}}', repeatable: true}
      - {do: type, role: textbox, name: 'Quantity:', text: '{{quantity}}', repeatable: true}
      - {do: click, role: button, name: OK, repeatable: true}

  - {do: click, role: button, name: Quote}
  - {do: read, role: textbox, name: 'Number:', as: number}
